"""From sbatch options to a request."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from fabric.formats.slurm.option_values import HOSTLISTS, option_fields
from fabric.jobs.limits import MAX_OPTIONS
from fabric.jobs.slurm.request import Request
from fabric.model.errors import FabricError, quote

_MODELLED = """
    cpus-per-gpu= cpus-per-task= exclude= exclusive gpus= gpus-per-node= gpus-per-socket= gpus-per-task= gres= nodelist=
    nodes= ntasks= ntasks-per-gpu= ntasks-per-node= partition= sockets-per-node= switches= tasks-per-node=
    tres-per-task= extra-node-info= segment=
"""
_NOT_MODELLED = """
    array= batch= cluster-constraint= clusters= consolidate-segments constraint= contiguous core-spec= cores-per-socket=
    distribution= gres-flags= hint= mem= mem-per-cpu= mem-per-gpu= mincpus= network= nodefile=
    ntasks-per-core= ntasks-per-socket= overcommit oversubscribe prefer= reservation= resources= spread-job
    spread-segments thread-spec= threads-per-core= tmp= use-min-nodes
"""
_WITHOUT_EFFECT = """
    account= acctg-freq= bb= bbf= begin= chdir= comment= container= container-id= cpu-bind= cpu-freq= deadline=
    delay-boot= dependency= error= export= export-file= extra= get-user-env gid= gpu-bind= gpu-freq= hold ignore-pbs
    input= job-name= kill-on-bad-exit kill-on-invalid-dep= label licenses= mail-type= mail-user= mcs-label= mem-bind=
    mpi= nice no-kill no-requeue oom-kill-step open-mode= output= parsable priority= profile= propagate pty qos= quiet
    reboot requeue signal= stepmgr test-only time= time-min= tres-bind= uid= unbuffered verbose wait wait-all-nodes=
    wckey= wrap= container-type= mem-update= resv-ports
    bcast disable-status exact immediate multi-prog no-shell overlap preserve-env x11
"""
_SHORT = """
    A:account a:array B:extra-node-info b:begin C:constraint c:cpus-per-task D:chdir d:dependency e:error F:nodefile
    G:gpus H:hold i:input J:job-name k:no-kill L:licenses M:clusters m:distribution N:nodes n:ntasks O:overcommit
    o:output p:partition Q:quiet q:qos S:core-spec s:oversubscribe t:time v:verbose W:wait w:nodelist x:exclude
    E:preserve-env I:immediate K:kill-on-bad-exit l:label u:unbuffered X:disable-status
"""

MODELLED = frozenset(_MODELLED.replace("=", "").split())
NOT_MODELLED = frozenset(_NOT_MODELLED.replace("=", "").split())
NEEDS_VALUE = {word.rstrip("="): word.endswith("=") for word in (_MODELLED + _NOT_MODELLED + _WITHOUT_EFFECT).split()}
SHORT = {word[0]: word[2:] for word in _SHORT.split()}


def full_name(name: str) -> str | None:
    """The option that a name or its abbreviation means. None for one of a site's plugins; a likely typo is an error."""
    if name in NEEDS_VALUE:
        return name
    longer = sorted(known for known in NEEDS_VALUE if known.startswith(name))
    if len(longer) == 1:
        return longer[0]
    if longer:
        raise FabricError(f"{quote('--' + name)} could mean --{' or --'.join(longer[:4])}. Write it in full.")
    if meant := get_close_matches(name[:40].lower().replace("_", "-"), sorted(MODELLED), n=1, cutoff=0.8):
        raise FabricError(f"sbatch has no option {quote('--' + name)}. Did you mean --{meant[0]}?")
    return None


_COMMANDS = ("sbatch", "srun", "salloc")
_MAY_HAVE_VALUE = "IKk"


def request_from(words: Sequence[str], warnings: Sequence[str] = (), *, in_script: bool = False) -> Request:
    """Make a request from sbatch options. As in sbatch, the last value of an option counts."""
    remarks = list(warnings)
    fields: dict[str, Any] = {}
    given: dict[str, str] = {}
    for number, (name, value) in enumerate(_options(deque(words), remarks, in_script)):
        if number == MAX_OPTIONS:
            raise FabricError(f"A job has at most {MAX_OPTIONS:,} options. Remove those that repeat.")
        given[name] = value
        if name in NOT_MODELLED:
            remarks.append(f"--{name} affects placement and is not modelled.")
        elif name in MODELLED and name not in HOSTLISTS:
            fields |= option_fields(name, value, remarks)
    # A hostlist can be long, so one that a later option replaces is not expanded.
    for name in filter(given.__contains__, HOSTLISTS):
        fields |= option_fields(name, given[name], remarks)
    if {"exclusive", "oversubscribe"} <= given.keys():
        raise FabricError("sbatch does not take --exclusive with --oversubscribe. Keep one of them.")
    for field, amount in fields.pop("tres_per_task", {}).items():
        if fields.setdefault(field, amount) != amount:
            raise FabricError(f"--tres-per-task and --{field.replace('_', '-')} differ. Keep one of them.")
    if gres := fields.pop("gres", ()):
        if fields.get("gpus_per_node", gres) != gres:
            raise FabricError("--gres and --gpus-per-node ask for different GPUs on each node. Keep one of them.")
        if "gpus_per_node" in fields:
            remarks.append("Slurm 26.05 refuses --gres=gpu with --gpus-per-node. Keep one of them.")
        fields["gpus_per_node"] = gres
    return Request(**fields, warnings=tuple(dict.fromkeys(remarks)))


def _options(words: deque[str], remarks: list[str], in_script: bool) -> Iterator[tuple[str, str]]:
    """Each option's long name and value, up to the name of the script."""
    if words and words[0] == "$":
        words.popleft()
    is_command = bool(words) and words[0] in _COMMANDS
    if is_command:
        words.popleft()
    while words:
        word = _plain_dashes(words.popleft())
        if word in (":", "hetjob", "packjob"):
            remarks.append("Heterogeneous jobs are not modelled; only the first component is placed.")
            return
        if not word.startswith("-") or word in ("-", "--"):
            is_path = "=" not in word and re.search(r"/|\.[A-Za-z]", word)
            if in_script or not (is_command or is_path):
                raise FabricError(f"{quote(word)} is not an sbatch option. Write options like -N4 --gpus-per-node=8.")
            if late := next((rest for rest in words if _is_modelled(rest)), None):
                remarks.append(f"{quote(late)} stands after {quote(word)}, so sbatch passes it to the script.")
            return
        name, value = _long(word, words, remarks) if word.startswith("--") else _short(word, words)
        if value is None and NEEDS_VALUE.get(name):
            value = words.popleft() if words and not words[0].startswith("--") else None
        if name in MODELLED and NEEDS_VALUE[name] and not value:
            raise FabricError(f"--{name} has no value. Write it as --{name}=VALUE, without spaces.")
        yield name, value or ""


def _plain_dashes(word: str) -> str:
    """Word processors turn - and -- into a dash."""
    if not word.startswith(("–", "—", "−")):
        return word
    rest = word.lstrip("–—−-")
    return ("--" if re.match("[a-z]{3}", rest) else "-") + rest


def _is_modelled(word: str) -> bool:
    return word[2:].partition("=")[0] in MODELLED if word.startswith("--") else word[:2] in ("-N", "-G")


def _long(word: str, words: deque[str], remarks: list[str]) -> tuple[str, str | None]:
    typed, equals, value = word[2:].partition("=")
    if name := full_name(typed):
        return name, value if equals else None
    remarks.append(f"{quote('--' + typed)} is no option of sbatch itself and is ignored.")
    if not equals and words and not words[0].startswith("-"):
        words.popleft()
    return "", None


def _short(word: str, words: deque[str]) -> tuple[str, str | None]:
    name = SHORT.get(word[1])
    if name is None:
        raise FabricError(f"sbatch has no option {quote(word[:2])}. Long options start with two hyphens.")
    if word[1:].partition("=")[0] in MODELLED:
        raise FabricError(f"{quote(word)} lacks a hyphen. Write {quote('-' + word)}.")
    if NEEDS_VALUE[name] or len(word) == 2 or word[1] in _MAY_HAVE_VALUE:
        return name, word[2:] or None
    words.appendleft(f"-{word[2:]}")
    return name, None
