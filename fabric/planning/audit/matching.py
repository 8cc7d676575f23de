"""Which of the design's devices each built one is: by the name map, by its name, or by its place in the wiring."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fabric.model.errors import FileError, quote
from fabric.model.wiring import NAMELESS_ADAPTER, Ints, Role
from fabric.planning.audit.built import LEGS, NAME_MAP_LAYOUT, Alias, map_key
from fabric.planning.audit.overlay import NONE, Overlay, Placement
from fabric.traffic.arrays import Mask

# Hosts give away their leaves, leaves their spines, and so on down the other side.
_MOST_ROUNDS = 8
# A switch fits a place where more than this share of its links are right there, and has enough of them to tell.
_FITTING_SHARE, _FEWEST_LINKS = 3 / 4, 6
_NAME_PARTS = re.compile(r"\d+|[^\W\d_]+")


@dataclass(frozen=True)
class Match:
    """`device` has the design's device for each built one, or NONE. `by_wiring` are those matched against their names.

    `adapters` has the node and port, as a name map writes them, of each adapter that the map names.
    """

    device: Ints
    placement: Placement
    by_wiring: Mask
    adapters: dict[str, str]


def plain_name(name: str) -> str:
    """Drop case, padding, separators and domain, so that `Leaf_3.hall.example` equals `leaf-03`."""
    return " ".join(part.lstrip("0") or "0" for part in _NAME_PARTS.findall(name.split(".")[0].casefold()))


def match(overlay: Overlay, aliases: Mapping[str, Alias]) -> Match:
    """The name map is never overruled. Names are, where a whole series or a whole switch fits elsewhere."""
    mapped, adapters = _by_map(overlay, aliases)
    best = named = _by_name(overlay, mapped)
    placement, is_free = overlay.place(named), mapped == NONE
    trial = _renumbered(overlay, best, is_free)
    if trial is not None and (placed := overlay.place(trial)).right_count >= placement.right_count:
        best, placement = trial, placed
    trial = _misfits_moved(overlay, best, placement, is_free)
    if trial is not None and (placed := overlay.place(trial)).right_count > placement.right_count:
        best, placement = trial, placed
    return Match(best, placement, (best != named) & (best != NONE), adapters)


def _by_map(overlay: Overlay, aliases: Mapping[str, Alias]) -> tuple[Ints, dict[str, str]]:
    """The devices that the map names. Adapters that it names one by one are pinned in the overlay."""
    design, built, found = overlay.design, overlay.built, overlay.found
    device, adapters = np.full(len(built.wiring.names), NONE), dict[str, str]()
    if not aliases:
        return device, adapters
    folded = {name.casefold(): place for place, name in enumerate(design.names)}

    def meant(alias: Alias, of_node: bool) -> int:
        place = folded.get(alias.device.casefold())
        if place is None or overlay.design_is_node[place] != of_node:
            kind = "node" if of_node else "switch"
            raise FileError(
                f"Name map, line {alias.line:,}: the design has no {kind} {quote(alias.device)}. {NAME_MAP_LAYOUT}"
            )
        return place

    for side, link in np.argwhere(overlay.built_is_node[found.device] & bool(built.adapters)).tolist():
        host, port = built.wiring.names[found.device[side, link]], int(found.code[side, link]) // LEGS
        adapter, of_host = built.adapters[host, port], aliases.get(map_key(host))
        alias = aliases.get(map_key(adapter.guid)) or aliases.get(map_key(adapter.description)) or of_host
        if alias and (alias.port or not of_host):
            overlay.pinned[:, side, link] = (node := meant(alias, True)), (alias.port or port) * LEGS
            if not of_host or alias is not of_host:
                adapters[adapter.guid] = f"{design.names[node]}:{alias.port or port}"
    for place, name in enumerate(built.wiring.names):
        if alias := aliases.get(map_key(name)) or aliases.get(built.switch_guids.get(name, "")):
            device[place] = meant(alias, overlay.built_is_node[place])
    return device, adapters


def _by_name(overlay: Overlay, mapped: Ints) -> Ints:
    """Match devices by the same name, and then by the same plain name where only one on each side has it."""
    ours, theirs = overlay.design.names, overlay.built.wiring.names
    places = {name: place for place, name in enumerate(ours)}
    same = np.array([places.get(name, NONE) for name in theirs])
    same[np.isin(same, mapped) | (overlay.design_is_node[same] != overlay.built_is_node)] = NONE
    device = np.where(mapped == NONE, same, mapped)
    built, designed = defaultdict(list), defaultdict(list)
    for place in np.flatnonzero(device == NONE).tolist():
        built[plain_name(theirs[place]), overlay.built_is_node[place]].append(place)
    for place in np.flatnonzero(_untaken(overlay, device)).tolist() if built else ():
        designed[plain_name(ours[place]), overlay.design_is_node[place]].append(place)
    for key, own in built.items():
        if len(own) == len(designed[key]) == 1:
            device[own[0]] = designed[key][0]
    return device


def _untaken(overlay: Overlay, device: Ints) -> Mask:
    untaken = np.ones(len(overlay.design.names), dtype=bool)
    untaken[device[device != NONE]] = False
    return untaken


def _series(names: tuple[str, ...], is_node: Mask, chosen: Mask) -> dict[tuple[str, bool], dict[int, int]]:
    """The chosen devices by their plain name without its last number, then by that number."""
    series = defaultdict[tuple[str, bool], dict[int, int]](dict)
    for place in np.flatnonzero(chosen).tolist():
        stem, _, number = plain_name(names[place]).rpartition(" ")
        if number.isdecimal() and len(number) < 10:
            series[stem, bool(is_node[place])][int(number)] = place
    return series


def _renumbered(overlay: Overlay, device: Ints, is_free: Mask) -> Ints | None:
    """Shift each series that starts at another number than the design's, such as leaf00, if more names then match."""
    kinds = np.unique(overlay.built_is_node[device == NONE])
    untaken = _untaken(overlay, device[~is_free]) & np.isin(overlay.design_is_node, kinds)
    designed = _series(overlay.design.names, overlay.design_is_node, untaken)
    built = _series(overlay.built.wiring.names, overlay.built_is_node, is_free & np.isin(overlay.built_is_node, kinds))
    trial = device.copy()
    for key in built.keys() & designed.keys():
        theirs, ours = built[key], designed[key]
        shift = min(ours) - min(theirs)
        if sum(number + shift in ours for number in theirs) > len(theirs.keys() & ours.keys()):
            trial[np.isin(trial, list(ours.values()))] = NONE
            trial[list(theirs.values())] = [ours.get(number + shift, NONE) for number in theirs]
    return trial if (trial != device).any() else None


def _right_shares(overlay: Overlay, placement: Placement) -> tuple[Ints, Ints]:
    """Count each built device's right links, and all its links."""
    ends, size = overlay.found.device, len(overlay.built_is_node)
    return np.bincount(ends[:, placement.is_right].ravel(), minlength=size), np.bincount(ends.ravel(), minlength=size)


def _misfits_moved(overlay: Overlay, device: Ints, placement: Placement, is_free: Mask) -> Ints | None:
    """Put switches whose links are mostly wrong where their links are right.

    Nodes stay: one that has few links fits wherever it is plugged in, which would hide every swapped cable.
    """
    right, links = _right_shares(overlay, placement)
    is_misfit = is_free & ~overlay.built_is_node & (links >= _FEWEST_LINKS) & (right <= links * _FITTING_SHARE)
    if not (is_misfit & (device != NONE)).any():
        return None
    guess = _spread(overlay, np.where(is_misfit, NONE, device), ~overlay.built_is_node)
    fits = is_misfit & (_right_shares(overlay, overlay.place(guess))[0] > links * _FITTING_SHARE)
    if not (fits & (device != NONE) & (guess != device)).any():
        return None
    return np.where(fits, guess, np.where(np.isin(device, guess[fits]), NONE, device))


def _votes(overlay: Overlay, placement: Placement, is_asked: Mask) -> tuple[Ints, Ints]:
    """For each link between an asked device and a port that the design cables: the device, and the design's end."""
    near, far_due = overlay.found.device, placement.due[::-1]
    counts = is_asked[near] & (far_due != NONE) & (overlay.pinned[0] == NONE)
    voter, end = near[counts], overlay.wanted.far(far_due[counts])
    same_kind = overlay.built_is_node[voter] == overlay.design_is_node[overlay.wanted.device.ravel()[end]]
    return voter[same_kind], end[same_kind]


def _spread(overlay: Overlay, device: Ints, is_asked: Mask) -> Ints:
    """Give each asked device that has no match the untaken one in whose place most of its links stand."""
    device, size = device.copy(), len(overlay.design.names)
    for _ in range(_MOST_ROUNDS):
        if not (waiting := is_asked & (device == NONE)).any():
            break
        voter, end = _votes(overlay, overlay.place(device), waiting)
        place, untaken = overlay.wanted.device.ravel()[end], _untaken(overlay, device)
        pairs, votes = np.unique((voter * size + place)[untaken[place]], return_counts=True)
        if not len(pairs):
            break
        for pair in pairs[np.argsort(-votes, kind="stable")].tolist():
            own, theirs = divmod(pair, size)
            if device[own] == NONE and untaken[theirs]:
                device[own], untaken[theirs] = theirs, False
    return device


def _by_order(overlay: Overlay) -> Ints:
    """Where no name matches, take each tier in the order of its names, and keep the switches that then fit."""
    trial = np.full(len(overlay.built_is_node), NONE)
    for role in Role:
        theirs, ours = (np.flatnonzero(wiring.roles == role) for wiring in (overlay.built.wiring, overlay.design))
        trial[theirs[: len(ours)]] = ours[: len(theirs)]
    right, links = _right_shares(overlay, overlay.place(trial))
    return np.where(~overlay.built_is_node & (right > links * _FITTING_SHARE), trial, NONE)


def likely_names(overlay: Overlay, matched: Match) -> dict[int, str]:
    """Guess the design's name for each unmatched built device from where most of its links stand; "" if none fits.

    An adapter without a host name gets a node and its port, such as `node-003:2`.
    """
    design, names = overlay.design, overlay.built.wiring.names
    is_stranger = np.zeros(len(names), dtype=bool)
    is_stranger[overlay.found.device[matched.placement.ends.device >= len(design.names)]] = True
    if not is_stranger.any():
        return {}
    is_adapter = np.array([name.startswith(NAMELESS_ADAPTER) for name in names]) & overlay.built_is_node
    start = matched.device if (matched.placement.due != NONE).any() else _by_order(overlay)
    guess = _spread(overlay, start, is_stranger & ~is_adapter)
    likely = {
        place: design.names[guess[place]] * int(guess[place] != NONE) for place in np.flatnonzero(is_stranger).tolist()
    }
    placement = overlay.place(guess)
    voter, end = _votes(overlay, placement, is_stranger & is_adapter)
    vacant = ~np.isin(end, placement.due)
    for place, due in zip(voter[vacant].tolist(), end[vacant].tolist(), strict=True):
        likely[place] = f"{design.names[overlay.wanted.device.flat[due]]}:{overlay.wanted.code.flat[due] // LEGS}"
    return likely
