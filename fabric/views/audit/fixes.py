"""What an installer does about each fault, in the site's own names."""

from collections.abc import Iterable
from typing import NamedTuple

from fabric.model.units import listed, number, plural
from fabric.planning.audit.links import End
from fabric.planning.audit.result import Audit, Fault
from fabric.views.wording import capitalised


class Fix(NamedTuple):
    """The work that mends one fault. `step` counts from 1, and faults that one piece of work mends share it."""

    fault: Fault
    step: int
    work: str
    racks: list[str]
    labels: list[str]

    def __str__(self) -> str:
        """`Connect leaf-01 port 19 to spine-01 port 1. Racks N1 and N2; cable L1-19.`"""
        tags = (("rack", self.racks), ("cable", self.labels))
        where = "; ".join(f"{plural(noun) if len(own) > 1 else noun} {listed(own)}" for noun, own in tags if own)
        return f"{self.work} {capitalised(where)}." if where else self.work


def fixes_of(audit: Audit) -> list[Fix]:
    """List a fix for each of the audit's faults, in the order of the work."""
    words, fixes, last_step = _Words(audit), list[Fix](), 0
    renames: dict[str, int] = {}
    for fault in (fault for faults in audit.faults.values() for fault in faults):
        if rename := words.rename(fault):
            stranger, work = rename
            last_step = max(last_step, renames.setdefault(stranger, last_step + 1))
            fixes.append(Fix(fault, renames[stranger], work, [], []))
        elif fault.kind == "miswired" and not fault.plugs:
            work = f"The swap at {words.end(fixes[-1].fault.plugs[0][0])} mends this too."
            fixes.append(Fix(fault, last_step, work, [], []))
        else:
            last_step += 1
            ends = [end for plug in fault.plugs for end in plug] or [fault.link.a, fault.link.b]
            racks = list(dict.fromkeys(audit.racks[end.device] for end in ends if end.device in audit.racks))
            labels = [label for label in (fault.label, fault.displaced) if label]
            fixes.append(Fix(fault, last_step, words.work(fault), racks, labels))
    return fixes


def steps_of(fixes: list[Fix]) -> list[Fix]:
    """The first fix of each step, which says what to do."""
    steps: dict[int, Fix] = {}
    for fix in fixes:
        steps.setdefault(fix.step, fix)
    return list(steps.values())


def move_words(ends: Iterable[tuple[End, End]]) -> str:
    """`Move the cable in leaf-03 port 19 to port 21.`"""
    moves = [f"in {now} to {f'port {due.port}' if due.device == now.device else due}" for now, due in ends]
    return f"Move the cable {', and its other end '.join(moves)}."


class _Words:
    def __init__(self, audit: Audit) -> None:
        self._audit, self._absent = audit, set(audit.absent)
        self._twins = {likely: name for name, likely in audit.strangers.items() if likely}

    def device(self, name: str) -> str:
        return self._audit.site_names.get(name, name)

    def end(self, end: End) -> End:
        return End(self.device(end.device), self._audit.interfaces.get(end, end.port))

    def rename(self, fault: Fault) -> tuple[str, str] | None:
        """Return the built device and what to do about it, if the fault is likely a matter of names only."""
        for end in fault.link[:2] if fault.kind in ("unexpected", "missing") else ():
            if likely := self._audit.strangers.get(end.device):
                return (
                    end.device,
                    f"{end.device} stands in the place of {likely}. Rename it, or add it to the name map.",
                )
            twin = self._twins.get(end.device) or self._twins.get(f"{end.device}:{end.port}")
            if twin and fault.kind == "missing":
                link = f"{self.end(fault.link.a)} to {self.end(fault.link.b)}"
                return twin, f"{link} may be in place: {end.device} is likely {twin}. Match that name first."
        return None

    def work(self, fault: Fault) -> str:
        a, b, devices = self.end(fault.link.a), self.end(fault.link.b), (fault.link.a.device, fault.link.b.device)
        plugs = [(self.end(now), self.end(due)) for now, due in fault.plugs]
        if fault.kind == "miswired":
            return (
                move_words(plugs) if fault.displaced is None else f"Swap the cables in {plugs[0][1]} and {plugs[0][0]}."
            )
        if fault.kind == "missing":
            absent = (self.device(name) for name in devices if name in self._absent)
            checks = (f" {name} is not in the file: check its power and its name." for name in absent)
            return f"Connect {a} to {b}.{''.join(checks)}"
        if fault.kind == "slow" and fault.found:
            # By now any move is done, so the cable is where the design has it.
            return (
                f"Clean and reseat, or replace, the cable between {a} and {b}: "
                f"it runs at {number(fault.found.speed_gbit_s)} Gbit/s, not {number(fault.link.speed_gbit_s)}."
            )
        if stranger := next((name for name in devices if name in self._audit.strangers), None):
            return f"{stranger} is not in the design. Match its name, or unplug {a} from {b}."
        return f"Remove the cable between {a} and {b}, or add it to the design."
