import random

import pytest

from fabric.jobs.slurm import Mix, MixJob
from fabric.model.errors import FileError
from fabric.storage.mix_link import MAX_MIX_CHARACTERS, linked_mix, read_mix


def recorded(job_count, sizes):
    rng = random.Random(1)
    jobs = (MixJob(gpus=rng.choice(sizes), duration_s=rng.randint(1, 200_000)) for _ in range(job_count))
    return Mix(name="sacct", description="", jobs=tuple(jobs))


def gpu_seconds(mix):
    return sum(job.gpus * job.duration_s * job.weight for job in mix.jobs)


def test_a_small_mix_comes_back_whole():
    mix = recorded(200, (1, 8, 64))
    linked, packed = linked_mix(mix)
    assert read_mix(packed).jobs == linked.jobs
    unrolled = [(job.gpus, job.duration_s) for job in linked.jobs for _ in range(job.weight)]
    assert unrolled == sorted((job.gpus, job.duration_s) for job in mix.jobs)


def test_a_large_mix_keeps_its_gpu_time_and_runs_as_its_link_does():
    mix = recorded(20_000, range(1, 65))
    linked, packed = linked_mix(mix)
    assert 0 < len(packed) <= MAX_MIX_CHARACTERS
    assert read_mix(packed).jobs == linked.jobs
    assert gpu_seconds(linked) == pytest.approx(gpu_seconds(mix), rel=1e-5)
    assert "merged" in linked.findings[-1].what


def test_a_mix_too_varied_for_a_link_is_run_whole_with_a_warning():
    mix = recorded(10_000, range(1, 5_000))
    linked, packed = linked_mix(mix)
    assert (packed, linked.jobs, linked.findings[-1].level) == ("", mix.jobs, "warning")


@pytest.mark.parametrize("damage", [lambda text: text[:40], lambda text: "é" + text, lambda text: "eJyLjgUAARUAuQ"])
def test_a_damaged_link_gets_a_message(damage):
    with pytest.raises(FileError, match="cut short or damaged"):
        read_mix(damage(linked_mix(recorded(200, (8,)))[1]))
