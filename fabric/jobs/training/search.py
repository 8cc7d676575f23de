"""The quickest layout of a job on one design, among all that fit in memory."""

from dataclasses import dataclass

import numpy as np

from fabric.jobs.fitted import step_constants
from fabric.jobs.groups import GroupTraffic
from fabric.jobs.training.job import LAYOUT_KEYS
from fabric.jobs.training.layouts import Layouts, can_interleave, interleaved, layouts_for
from fabric.jobs.training.memory import memory_gbyte
from fabric.jobs.training.refusals import undivided, unfitting
from fabric.jobs.training.setting import Setting
from fabric.jobs.training.step import Overlap, Part, parts_seconds, step_seconds, work_of


@dataclass(frozen=True, eq=False)
class Step:
    """One layout, and the seconds of each part of its step."""

    layout: Layouts
    parts_seconds: dict[Part, float]

    @property
    def seconds(self) -> float:
        return sum(self.parts_seconds.values())


class LayoutSearch:
    """The layouts of a job. Raises JobError if none divides it or fits, but one given in full need not fit."""

    def __init__(self, setting: Setting, traffic: GroupTraffic) -> None:
        self.setting, self.traffic = setting, traffic
        layouts = layouts_for(setting)
        if not len(layouts):
            raise undivided(setting)
        gbyte = memory_gbyte(setting, layouts)
        fits = gbyte <= setting.gpu.memory_gbyte
        if not fits.any() and not _is_given_in_full(setting):
            raise unfitting(setting, traffic.node.gpu_count, float(gbyte.min()))
        self._must_fit = bool(fits.any())
        self.layouts = layouts[fits] if self._must_fit else layouts
        self._work = work_of(setting, traffic, self.layouts)

    def best(self, overlap: Overlap = "as the job", compute_scale: float = 1) -> Step:
        setting, constants = self.setting, step_constants()
        parts = parts_seconds(self._work, constants, overlap, compute_scale)
        seconds = step_seconds(parts)
        # Interleaving takes more memory and more sends. At best it leaves a bubble of one layer a stage, and hides
        # the data traffic. Layouts that would lose even then need no trial.
        gain = parts["bubble"] * (1 - 1 / self._work.stage_layers) + parts["data"]
        at_best = seconds - gain * can_interleave(setting, self.layouts)
        layouts = interleaved(setting, self.layouts[at_best <= seconds.min()])
        if self._must_fit:
            layouts = layouts[memory_gbyte(setting, layouts) <= setting.gpu.memory_gbyte]
        parts = parts_seconds(work_of(setting, self.traffic, layouts), constants, overlap, compute_scale)
        place = int(np.argmin(step_seconds(parts)))
        return Step(layouts[place : place + 1], {name: float(each[place]) for name, each in parts.items()})


def _is_given_in_full(setting: Setting) -> bool:
    """Whether the job fixes its whole layout. Keys that have nothing to divide need not be given."""
    job = setting.job
    idle = {"expert_tensor", *["expert"] * (not setting.model.experts), *["virtual_stages"] * (job.pipeline == 1)}
    return all(getattr(job, key) for key in LAYOUT_KEYS if key not in idle)
