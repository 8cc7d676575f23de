"""Random small designs, and a wiring in the oracle's terms."""

from collections import Counter

from hypothesis import strategies as st

import fabric


def possible(fields):
    """The design, or else the nearest one that its error offers."""
    design = fabric.Design(**fields)
    try:
        fabric.evaluate(design)
    except fabric.DesignError as error:
        return design.replace(**error.fix)
    return design


def up_to(most, least=1):
    return st.integers(least, most)


def fat_tree_fields(most_radix=8, most_leaves=12):
    """Fields in range, which often cannot be wired together."""
    return st.fixed_dictionaries(
        {"radix": up_to(most_radix, 2), "leaves": up_to(most_leaves) | st.none()},
        optional={
            "down": up_to(most_radix),
            "up": up_to(most_radix, 0),
            "split": up_to(3),
            "planes": up_to(2),
            "ports_per_node": up_to(4),
            "rails": up_to(2),
            "nodes": up_to(4 * most_leaves),
            "spine_radix": up_to(2 * most_radix, 2),
            "tiers": up_to(3),
            "spines": up_to(most_radix),
            "leaves_per_pod": up_to(most_radix),
            "spine_up": up_to(most_radix),
            "cores": up_to(2 * most_radix),
        },
    )


def grouped_fields(most_radix=8, most_groups=8, families=("megafly", "dragonfly")):
    return st.fixed_dictionaries(
        {"family": st.sampled_from(families), "radix": up_to(most_radix, 2), "groups": up_to(most_groups)},
        optional={
            "down": up_to(most_radix),
            "split": up_to(3),
            "planes": up_to(2),
            "ports_per_node": up_to(4),
            "rails": up_to(2),
            "nodes": up_to(most_radix * most_groups),
            "group_size": up_to(most_radix // 2 + 1),
            "global_ports": up_to(most_radix, 0),
            "spines_per_group": up_to(most_radix // 2 + 1),
            "bundle": up_to(2),
            "arrangement": st.just("random"),
        },
    )


def first_plane(design):
    """Links as (switch, switch, GB/s), endpoints on each switch, and an endpoint's GB/s."""
    frame = fabric.wire(design).to_frame().query("plane == 1")
    to_nodes, between = frame[frame.a_role == "node"], frame[frame.a_role != "node"]
    order = {"leaf": 0, "spine": 1, "core": 2}
    roles = dict(zip(between.a_device, between.a_role, strict=True)) | dict(
        zip(frame.b_device, frame.b_role, strict=True)
    )
    place = {name: n for n, name in enumerate(sorted(roles, key=lambda name: (order[roles[name]], name)))}
    links = [(place[link.a_device], place[link.b_device], link.speed_gbit_s / 8) for link in between.itertuples()]
    on_switch = Counter(to_nodes.b_device)
    return links, [on_switch[name] for name in place], to_nodes.speed_gbit_s.iloc[0] / 8


def assert_can_be_built(design):
    """No port is used twice, no switch exceeds its ports, and the counts are the wiring's."""
    result, frame = fabric.evaluate(design), fabric.wire(design).to_frame()
    ends = [
        end
        for side in "ab"
        for end in zip(frame[f"{side}_device"], frame[f"{side}_role"], frame[f"{side}_port"], strict=True)
    ]
    assert len(set(ends)) == len(ends)
    whole_ports = {end for end in ends if end[2].isdigit()}
    for device, role, port in ends:
        number = port.rstrip("abcdefghijklmnop")
        assert number == port or (device, role, number) not in whole_ports
        if role != "node":
            assert 1 <= int(number) <= (design.radix if role == "leaf" else design.spine_radix or design.radix)
    devices = Counter(role for _, role in {end[:2] for end in ends})
    counts = (result.node_count, result.leaf_count, result.spine_count, result.core_count)
    assert tuple(devices[role] for role in ("node", "leaf", "spine", "core")) == counts
    assert sum(counts[1:]) == result.switch_count
    assert (frame.a_role == "node").sum() == result.endpoint_link_count == result.endpoint_count
    assert (frame.a_role != "node").sum() == result.switch_link_count
