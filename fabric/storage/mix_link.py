"""A user's own job mix as one URL parameter. It holds sizes and durations, and no name of a job or a person."""

import base64
import json
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from math import frexp
from typing import Annotated

from pydantic import Field, TypeAdapter

from fabric.jobs.slurm import Mix, MixJob
from fabric.jobs.slurm.limits import MAX_COUNT
from fabric.model.errors import FileError
from fabric.model.findings import Finding
from fabric.model.limits import MAX_FILE_MBYTE
from fabric.model.units import count

MAX_MIX_CHARACTERS = 16_000
OWN_MIX = "Your sacct jobs"

_Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
_Positive = Annotated[int, Field(ge=1, le=10**12)]
# GPUs, nodes, CPUs per GPU, seconds, and the number of such jobs.
_Rows = Annotated[
    list[tuple[Annotated[_Count, Field(ge=1)], _Count, _Count, _Positive, _Positive]], Field(min_length=1)
]
_MERGED = "Jobs of one shape whose durations are within a factor of two are merged at their mean, to fit the link."


def linked_mix(mix: Mix) -> tuple[Mix, str]:
    """The mix to run, and the text that brings the same jobs back; no text if no form of it fits a link."""
    for merge in (False, True):
        packed = _pack(mix, merge=merge)
        if len(packed) <= MAX_MIX_CHARACTERS:
            notes = (Finding(_MERGED, "mix", level="note"),) if merge else ()
            return replace(read_mix(packed), findings=mix.findings + notes), packed
    what = "These jobs have too many shapes for the link. After a reload, upload them again."
    return replace(mix, name=OWN_MIX, findings=(*mix.findings, Finding(what, "mix"))), ""


def _pack(mix: Mix, *, merge: bool) -> str:
    alike = defaultdict(list)
    for job in mix.jobs:
        alike[job.gpus, job.nodes, job.cpus_per_gpu, frexp(job.duration_s)[1] if merge else job.duration_s].append(job)
    rows = []
    for key, jobs in sorted(alike.items()):
        weight = sum(job.weight for job in jobs)
        mean_s = sum(job.duration_s * job.weight for job in jobs) / weight
        rows.append((*key[:3], max(1, round(mean_s)), round(weight)))
    text = json.dumps(rows, separators=(",", ":"))
    return base64.urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")


@lru_cache(maxsize=16)
def read_mix(packed: str) -> Mix:
    try:
        data = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed + "=="), MAX_FILE_MBYTE * 2**20)
        rows = TypeAdapter(_Rows).validate_json(data)
    except (ValueError, zlib.error):
        raise FileError("The link's sacct jobs are cut short or damaged. Ask for the whole link again.") from None
    return Mix(
        name=OWN_MIX,
        description=f"{count(sum(row[4] for row in rows), 'GPU job')} from sacct, drawn at random.",
        jobs=tuple(
            MixJob(gpus=gpus, nodes=nodes, cpus_per_gpu=cpus, duration_s=seconds, weight=weight)
            for gpus, nodes, cpus, seconds, weight in rows
        ),
    )
