"""A job mix on 2,048 nodes: ten times the jobs may take at most twelve times as long.

python -m benchmarks.jobs
"""

import sys
from time import process_time

import fabric
from fabric.jobs import slurm
from fabric.study import Study

JOBS = 10_000
TARGET = 12


def main() -> int:
    cluster = slurm.design_cluster(Study(fabric.Design(radix=64, nodes=2_048)).sizing)
    mix = slurm.mix_presets()[0]
    seconds = []
    for job_count in (JOBS, 10 * JOBS):
        start_s = process_time()
        result = slurm.simulate(cluster, mix, job_count=job_count)
        seconds.append(process_time() - start_s)
        print(
            f"{job_count:,} jobs and {len(result.runs) - len(result.jobs):,} of the warm-up on "
            f"{cluster.node_count:,} nodes: {seconds[-1]:.1f} s of CPU time, utilisation {result.utilisation:.0%}"
        )
    print(f"Ten times the jobs take {seconds[1] / seconds[0]:.1f} times as long (target: at most {TARGET})")
    return 0 if seconds[1] <= TARGET * seconds[0] else 1


if __name__ == "__main__":
    sys.exit(main())
