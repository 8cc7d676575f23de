"""The output of `sacct -P`, as a job mix.

`ElapsedRaw`, or `Start` and `End`, can stand in for `Elapsed`. GPU types and submit times are not used. A full node
is the most GPUs a node that at least 1% of the jobs and 5% of the GPU time reach, so a stray job does not set it.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

import numpy as np

from fabric.jobs.limits import MAX_COUNT
from fabric.jobs.slurm.mix import Mix, MixJob
from fabric.model.errors import FabricError, FileError, quote
from fabric.model.findings import Finding
from fabric.model.numbers import ceil_div, parse_number
from fabric.model.units import count, listed

SACCT_COMMAND = "sacct -a -X -P -S now-30days -o JobID,Elapsed,AllocTRES"

_RESOURCES = ("alloctres", "reqtres")
_FREE_TEXT = ("jobname", "submitline", "constraints", "comment")
_ELAPSED = re.compile(r"(?:([0-9]{1,4})-)?(?:([0-9]{1,6}):)?([0-9]{1,2}):([0-9]{2})(?:\.[0-9]+)?")
# A spreadsheet may have turned step 12.0 into 12,0. A waiting array is 12_[1,3].
_STEP = re.compile(r"^[^\[]*[.,]")
_NO_TIME = ("", "unknown", "none", "invalid")

_HEADER_WORDS = {"jobid", "jobidraw", "elapsed", "elapsedraw", "jobname", "state", *_RESOURCES}
_COMMON_SHARE_OF_JOBS, _COMMON_SHARE_OF_GPU_TIME = 0.01, 0.05

_Record = dict[str, str]


def read_sacct(text: str, name: str = "sacct") -> Mix:
    """Each job that held GPUs becomes one equally likely job of the mix. Job steps are passed over."""
    jobs, skipped, has_steps = [], Counter[str](), False
    for line, record in _records(text):
        if _STEP.search(record.get("jobid") or record.get("jobidraw", "")):
            has_steps = True
            continue
        try:
            job = _job(record)
        except FabricError as error:
            raise FileError(f"Line {line:,}: {error}") from None
        if job.gpus and job.duration_s > 0:
            jobs.append(job)
        else:
            skipped["without GPUs" if job.duration_s > 0 else "that never ran"] += 1
    if has_steps and not (jobs or skipped):
        raise FileError(f"Every JobID has a point in it, which marks a step of a job. Run: {SACCT_COMMAND}")
    if not jobs:
        raise FileError(
            "No job ran with GPUs. sacct shows them only where AccountingStorageTRES lists gres/gpu; "
            f"try a longer period with: {SACCT_COMMAND}"
        )
    node_gpus = _full_node_gpus(jobs)
    what = f"Jobs with {node_gpus:,} or more GPUs a node count as filling it, and get as few nodes as hold them."
    findings = [Finding(f"{what} GPU types are ignored.", "mix", level="note")]
    if skipped:
        kinds = listed([f"{count(amount, 'job')} {why}" for why, amount in skipped.items()])
        findings.append(Finding(f"Left out: {kinds}.", "mix", level="note"))
    return Mix(
        name=name,
        description=f"{count(len(jobs), 'GPU job')} from sacct, drawn at random with their sizes and durations.",
        jobs=tuple(replace(job, nodes=0) if job.gpus > job.nodes * (node_gpus - 1) else job for job in jobs),
        findings=tuple(findings),
    )


def is_sacct(text: str) -> bool:
    """Whether the text has a header of sacct's, even one that `read_sacct` cannot use."""
    lines = [line for line in text[:100_000].lower().splitlines() if not line.lstrip().startswith(("#", "-"))]
    is_script = text.lstrip().startswith("#!") or "#SBATCH" in text
    return not is_script and any(len(_HEADER_WORDS & set(re.split(r'[\s|;,"]+', line))) > 1 for line in lines)


def _full_node_gpus(jobs: list[MixJob]) -> int:
    """The most GPUs a node that the site commonly uses. A few jobs on some larger node do not set it."""
    per_node = np.array([ceil_div(job.gpus, job.nodes) for job in jobs])
    gpu_s = np.array([job.gpus * job.duration_s for job in jobs])
    by_jobs = np.quantile(per_node, 1 - _COMMON_SHARE_OF_JOBS, method="inverted_cdf")
    by_time = np.quantile(per_node, 1 - _COMMON_SHARE_OF_GPU_TIME, weights=gpu_s, method="inverted_cdf")
    return int(min(by_jobs, by_time))


def _records(text: str) -> Iterator[tuple[int, _Record]]:
    lines = enumerate(text.splitlines(), start=1)
    delimiter, header = _header(lines)
    free_text = next((header.index(name) for name in _FREE_TEXT if name in header), None)
    for number, line in lines:
        cells = _cells(line, delimiter)
        if not any(cells) or line.startswith(("#", "```")) or [cell.lower() for cell in cells] == header:
            continue
        while len(cells) > len(header) and not cells[-1] and free_text is None:
            cells.pop()
        if (extra := len(cells) - len(header)) > 0 and free_text is not None:
            del cells[free_text : free_text + extra]
        if len(cells) != len(header):
            raise FileError(
                f"Line {number:,} has {count(len(cells), 'field')} where the header has {len(header)}. "
                f"Remove the line, or run: {SACCT_COMMAND}"
            )
        yield number, dict(zip(header, cells, strict=True))


def _cells(line: str, delimiter: str) -> list[str]:
    """sacct quotes nothing, not even a job's name with a | in it. A spreadsheet that saved the file again does."""
    try:
        cells = line.split("|") if delimiter == "|" else next(csv.reader([line], delimiter=delimiter), [])
    except csv.Error:
        cells = [line]
    return [cell.strip().strip('"') for cell in cells]


def _header(lines: Iterator[tuple[int, str]]) -> tuple[str, list[str]]:
    for number, line in lines:
        for delimiter in "|\t;," if "tres" in line.lower() else "":
            header = [cell.lower() for cell in _cells(line, delimiter)]
            # A pasted command line names the same fields.
            if not set(_RESOURCES) & set(header) or "sacct " in line:
                continue
            if {"elapsed", "elapsedraw"} & set(header) or {"start", "end"} <= set(header):
                return delimiter, header
            raise FileError(f"Line {number:,} has no Elapsed column, nor Start and End. Run: {SACCT_COMMAND}")
    raise FileError(f"No header line has an AllocTRES column, as sacct -P prints it. Run: {SACCT_COMMAND}")


def _job(record: _Record) -> MixJob:
    listing = next(filter(None, map(record.get, _RESOURCES)), "")
    if listing and not all("=" in item for item in listing.split(",")):
        raise FabricError(f"{quote(listing)} is no list of resources like cpu=8,gres/gpu=1,node=1. Correct the line.")
    resources = dict(item.strip().split("=", 1) for item in listing.lower().split(",") if item)
    by_type = sum(_whole(amount) for name, amount in resources.items() if name.startswith("gres/gpu:"))
    gpus = _whole(resources["gres/gpu"]) if "gres/gpu" in resources else by_type
    nodes = _whole(resources.get("node") or record.get("nnodes") or record.get("allocnodes") or "1")
    cpus = _whole(resources.get("cpu") or record.get("alloccpus") or record.get("ncpus") or "0")
    return MixJob(
        gpus=gpus,
        duration_s=_duration_s(record),
        nodes=max(1, min(nodes, gpus)),
        cpus_per_gpu=cpus // gpus if gpus else 0,
    )


def _whole(text: str) -> int:
    """sacct shortens 1,024 to 1K."""
    value = parse_number(text[:-1]) * 1024 if text[-1:] in ("k", "K") else parse_number(text, whole=True)
    if not 0 <= value <= MAX_COUNT:
        raise FabricError(f"{quote(text)} is not a count from 0 to {MAX_COUNT:,}. Correct or remove the line.")
    return round(value)


def _duration_s(record: _Record) -> float:
    if record.get("elapsedraw"):
        return _whole(record["elapsedraw"])
    if (elapsed := record.get("elapsed", "")).lower() not in _NO_TIME:
        if not (found := _ELAPSED.fullmatch(elapsed)):
            raise FabricError(f"Elapsed is {quote(elapsed)}, not [days-]hours:minutes:seconds. Use sacct's own output.")
        days, hours, minutes, seconds = (int(part or 0) for part in found.groups())
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    start, end = record.get("start", ""), record.get("end", "")
    if start.lower() in _NO_TIME or end.lower() in _NO_TIME:
        return 0
    try:
        return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()
    except (ValueError, TypeError):
        raise FabricError(
            f"{quote(start)} to {quote(end)} are not times like 2025-11-30T08:00:00. Add the Elapsed column."
        ) from None
