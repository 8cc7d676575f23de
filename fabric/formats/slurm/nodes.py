"""A site's nodes, from the NodeName lines of slurm.conf and the GPUs of gres.conf."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from fabric.formats.slurm.conf import Line, Reader
from fabric.formats.slurm.option_values import LONE_GPU_TYPE
from fabric.jobs.limits import MAX_CPUS_PER_NODE, MAX_GPU_TYPES, MAX_GPUS_PER_NODE, MAX_NODES
from fabric.jobs.slurm.cluster import NodeKind
from fabric.jobs.slurm.hostlist import compress
from fabric.model.errors import FileError, quote

FILE_NAME = "gres.conf"
EVERY_NODE = ""


class Device(NamedTuple):
    gpu_type: str
    first_core: int | None


def read_devices(reader: Reader) -> dict[str, list[Device]]:
    """Each node's GPUs in file order. Lines without NodeName stand under EVERY_NODE, and add to a node's own."""
    devices: defaultdict[str, list[Device]] = defaultdict(list)
    for line in reader.lines(FILE_NAME) or ():
        line.require_pairs()
        name = line.values.get("name", "").lower()
        if "=" in name or not (name or "autodetect" in line.values):
            raise line.error("The line names no resource. Write it like Name=gpu Type=h100 File=/dev/nvidia[0-7].")
        if name != "gpu":
            continue
        device = Device(line.values.get("type", "").lower(), _first_core(line))
        count = len(reader.names(line, "file")) or line.number("Count", 1, 0, MAX_GPUS_PER_NODE)
        for node in reader.names(line, "nodename") or [EVERY_NODE]:
            if len(devices[node]) + count > MAX_GPUS_PER_NODE:
                raise line.error(f"A node gets more than {MAX_GPUS_PER_NODE} GPUs here. Check File and NodeName.")
            devices[node] += [device] * count
    return dict(devices)


def _first_core(line: Line) -> int | None:
    cores = line.values.get("cores") or line.values.get("cpus")
    if not cores:
        return None
    if not (first := re.match(r"\[?([0-9]{1,6})", cores)):
        raise line.error(f"Cores must list numbers, like 0-15, not {quote(cores)}.")
    return int(first[1])


_ALIASES = {"procs": "cpus", "feature": "features"}
_KEYS = re.compile(
    "bcastaddr|boards|comment|corespeccount|corespersocket|cpubind|cpus|cpuspeclist|extra|features?|gres|memspeclimit|"
    "nodeaddr|nodehostname|nodename|parameters|port|procs|realmemory|reason|restrictedcorespergpu|sockets|"
    "socketsperboard|state|suspendtime|threadspercore|tmpdisk|topology|weight"
)
# Every later line reads them again.
_MOST_DEFAULT_CHARACTERS = 2_000
_OUT_OF_SERVICE = ("down", "drain", "fail", "future")


@dataclass(frozen=True)
class ListedNode:
    kind: NodeKind
    line: Line
    """The node's line, with what NodeName=DEFAULT lines have set before it."""

    @property
    def in_service(self) -> bool:
        return not is_out_of_service(self.line.values.get("state", ""))


def is_out_of_service(state: str) -> bool:
    return state.lower().startswith(_OUT_OF_SERVICE)


def read_nodes(reader: Reader, lines: list[Line], whole_sockets: bool) -> dict[str, ListedNode]:
    devices = read_devices(reader)
    everywhere = devices.get(EVERY_NODE, [])
    defaults: dict[str, str] = {}
    nodes: dict[str, ListedNode] = {}
    kinds: dict[object, tuple[NodeKind, bool]] = {}
    mismatched = []
    unknown_keys: dict[str, str] = {}
    resets = []
    for line in (line for line in lines if line.kind == "nodename"):
        line.require_pairs()
        unknown_keys |= {key: line.place for key in line.values if not _KEYS.fullmatch(key)}
        known = {key: value for key, value in line.values.items() if _KEYS.fullmatch(key)}
        # Where a line has both CPUs and the older Procs, CPUs counts.
        values = defaults | {_ALIASES.get(key, key): known.get(_ALIASES.get(key, key), known[key]) for key in known}
        if values["nodename"].upper() == "DEFAULT":
            if sum(map(len, values.values())) > _MOST_DEFAULT_CHARACTERS:
                raise line.error(f"The defaults pass {_MOST_DEFAULT_CHARACTERS:,} characters. Move some to the nodes.")
            defaults = values
            continue
        line = replace(line, values=values)
        declared, names = _kind(line, whole_sockets), reader.names(line, "nodename")
        if not names:
            raise line.error("NodeName has no value. List the nodes, like NodeName=gpu[01-16].")
        if line.number("CPUs", 0, 0, MAX_CPUS_PER_NODE) not in (0, declared.cpus):
            resets.append((line, declared.cpus))
        for feature in filter(None, values.get("features", "").split(",")):
            reader.spend(line, len(names))
            reader.features.setdefault(feature, []).extend(names)
        shape = tuple(vars(declared).values())
        for name in names:
            if name in nodes:
                raise line.error(f"Node {quote(name)} is already defined in {nodes[name].line.place}. Keep one.")
            if len(nodes) == MAX_NODES:
                raise line.error(f"At most {MAX_NODES:,} nodes are read. Check the ranges.")
            own = tuple(devices.get(name, ()))
            if (shape, own) not in kinds:
                found = (*everywhere, *own) if declared.gpus else ()
                agrees = not found or _agree(declared, found)
                kinds[shape, own] = _with_devices(declared, found if agrees else ()), agrees
            kind, agrees = kinds[shape, own]
            if not agrees:
                mismatched.append(name)
            nodes[name] = ListedNode(kind, line)
    for key, place in list(unknown_keys.items())[:10]:
        reader.warn(f"{place}: {quote(key)} is no known key of a node and is ignored. Check its spelling.", place)
    for line, cpus in resets[:10]:
        what = f"CPUs={line.values['cpus']} does not match the sockets, cores and threads, so {cpus:,} are used."
        reader.warn(f"{line.place}: {what} Correct it, or leave it out.", line.place)
    if mismatched:
        what = f"gres.conf and slurm.conf disagree on the GPUs of {quote(compress(mismatched))}; slurm.conf is used."
        reader.warn(what, FILE_NAME)
    if len({name for kind, _ in kinds.values() for name in kind.gpu_types}) > MAX_GPU_TYPES:
        raise FileError(f"slurm.conf names more than {MAX_GPU_TYPES} GPU types. Leave out part of the site.")
    return nodes


def _kind(line: Line, whole_sockets: bool) -> NodeKind:
    """Slurm's defaults: one core a socket, one thread a core, and as many sockets as the CPUs need.

    As in Slurm, a count of CPUs that matches neither the cores nor the threads is dropped.
    """

    def number(key: str, default: int, least: int = 1) -> int:
        return line.number(key, default, least, MAX_CPUS_PER_NODE)

    cores, threads, cpus = number("CoresPerSocket", 1), number("ThreadsPerCore", 1), number("CPUs", 0, least=0)
    sockets = number("Boards", 1) * number("SocketsPerBoard", 0, least=0) or number("Sockets", 0, least=0)
    if not sockets:
        sockets = max(number("Boards", 1), cpus // (cores * threads))
    if cpus == sockets * cores:
        threads = 1  # Only whole cores are scheduled.
    if sockets * cores * threads > MAX_CPUS_PER_NODE:
        raise line.error(f"A node has at most {MAX_CPUS_PER_NODE:,} CPUs here. Check Sockets and CoresPerSocket.")
    if cores == 1 and not {"sockets", "socketsperboard"} & line.values.keys():
        sockets, cores = 1, sockets  # A count of CPUs alone says nothing of where GPUs sit.
    return NodeKind(
        sockets=sockets,
        cores_per_socket=cores,
        threads_per_core=threads,
        gpu_types=_gpu_types(line),
        restricted_cores_per_gpu=number("RestrictedCoresPerGPU", 0, least=0),
        whole_sockets=whole_sockets,
    )


def _gpu_types(line: Line) -> tuple[str, ...]:
    """`gpu`, `gpu:8`, `gpu:h100:8` or `gpu:h100:8(S:0-1)`, among other resources."""
    types: list[str] = []
    for item in re.sub(r"\([^()]*\)", "", line.values.get("gres", "").lower()).split(","):
        name, _, rest = item.replace(":no_consume", "").partition(":")
        if name != "gpu":
            continue
        found = re.fullmatch(rf"(?:([^:]+):)?([0-9]{{1,9}})|(?!.*:)({LONE_GPU_TYPE.pattern})?", rest)
        if not found or len(types) + (count := int(found[2] or 1)) > MAX_GPUS_PER_NODE:
            raise line.error(f"{quote(item)} is not 0 to {MAX_GPUS_PER_NODE} GPUs. Write gpu:8 or gpu:h100:8.")
        types += [found[1] or found[3] or ""] * count
    return tuple(types)


def _agree(declared: NodeKind, devices: tuple[Device, ...]) -> bool:
    types = sorted(device.gpu_type for device in devices)
    has_both_types = any(types) and any(declared.gpu_types)
    return len(devices) == declared.gpus and (not has_both_types or types == sorted(declared.gpu_types))


def _with_devices(declared: NodeKind, devices: tuple[Device, ...]) -> NodeKind:
    types = tuple(device.gpu_type for device in devices)
    cores = [device.first_core for device in devices if device.first_core is not None]
    is_located = len(cores) == len(devices) and all(core < declared.cores for core in cores)
    return replace(
        declared,
        gpu_types=types if any(types) else declared.gpu_types,
        gpu_sockets=tuple(core // declared.cores_per_socket for core in cores) if is_located else (),
    )
