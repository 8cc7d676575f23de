import json
import random

import pytest

from fabric.formats.saved import read_file
from fabric.formats.saved.link import read_link, write_link
from fabric.formats.saved.workspace_json import FORMAT, write_workspace_json
from fabric.jobs.slurm import Mix, MixJob
from fabric.jobs.workload import Workload, job_kinds
from fabric.model.errors import FabricError
from fabric.planning.workspace import Workspace
from fabric.topologies.naming import Naming


def recorded(job_count, sizes):
    rng = random.Random(1)
    jobs = (MixJob(gpus=rng.choice(sizes), duration_s=rng.randint(1, 200_000)) for _ in range(job_count))
    return Mix(name="sacct", description="", jobs=tuple(jobs))


def gpu_seconds(mix):
    return sum(job.gpus * job.duration_s * job.weight for job in mix.jobs)


def workspace_with(mix):
    workload = Workload(mix="sacct", own_jobs=job_kinds(mix)[0], load_percent=55, job_count=70, seed=3, compared=True)
    return Workspace(workload=workload, naming=Naming("gpu{n:3}", "ib-{role}{n}"))


def test_a_small_mix_is_kept_whole():
    mix = recorded(200, (1, 8, 64))
    jobs = workspace_with(mix).workload.chosen_mix().jobs
    unrolled = [(job.gpus, job.duration_s) for job in jobs for _ in range(job.weight)]
    assert unrolled == sorted((job.gpus, job.duration_s) for job in mix.jobs)
    assert job_kinds(mix)[1] == ""


@pytest.mark.parametrize(("sizes", "words"), [(range(1, 65), "factor of two"), (range(1, 1501), "any duration")])
def test_a_large_mix_keeps_its_gpu_time_and_comes_back_from_link_and_file(sizes, words):
    mix = recorded(20_000, sizes)
    workspace = workspace_with(mix)
    assert gpu_seconds(workspace.workload.chosen_mix()) == pytest.approx(gpu_seconds(mix), rel=1e-5)
    assert words in job_kinds(mix)[1]
    assert read_link(write_link(workspace)) == (workspace, [])
    saved = read_file(write_workspace_json(workspace).encode())
    assert (saved.workload, saved.naming) == (workspace.workload, workspace.naming)


def test_a_mix_too_varied_for_a_link_is_refused():
    with pytest.raises(FabricError, match="at most 1,500"):
        job_kinds(recorded(10_000, range(1, 5_000)))


@pytest.mark.parametrize("data", [b"name,radix\nA,36", b'[{"radix": 36}]', write_workspace_json(Workspace()).encode()])
def test_a_file_without_jobs_or_names_leaves_the_user_theirs(data):
    mine = workspace_with(recorded(5, (8,)))
    after = mine.merged(read_file(data, mine))
    assert (after.workload, after.naming) == (mine.workload, mine.naming)


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ({"workload": {"mix": "sacct"}}, "choose from shared-research"),
        ({"workload": {"load_percent": 101}}, "workload.load_percent.*100"),
        ({"workload": {"own_jobs": [[8, 1, 0, 60, 1], [0, 1, 0, 60, 1]]}}, "workload.own_jobs.1.0"),
        ({"workload": {"jobs": 5}}, "workload.jobs"),
        ({"workload": []}, "workload"),
        ({"naming": {"nodes": 7}}, "naming.nodes.* string"),
        ({"naming": {"nodes": "gpu"}}, "needs {n}"),
    ],
)
def test_a_bad_setting_is_named(part, words):
    with pytest.raises(FabricError, match=words):
        read_file(json.dumps({"format": FORMAT, "version": 1} | part).encode())


def test_the_default_mix_is_a_preset():
    assert Workload().mix in Workload().mix_names()
