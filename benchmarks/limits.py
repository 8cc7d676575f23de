"""Commands under a 4 GB cap: at a size and at ten times that, and past each limit.

python -m benchmarks.limits
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

CAP_BYTES = 4 * 2**30
MOST_GROWTH, MOST_REFUSAL_S = 12, 5

# The command, and the larger of its two sizes.
SCALED = {
    "evaluate --json --radix 160 --nodes {}": 1_000_000,
    "evaluate --json {}.csv": 10_000,
    "export --format links --radix 128 --nodes {}": 262_144,
    "traffic --json --radix 128 --nodes {}": 262_144,
    "collectives --node dgx-h100 --radix 160 --rails 8 --gpus 512 --nodes {}": 125_000,
    "export --format slurm -o site.zip --radix 128 --nodes {}": 100_000,
}
REFUSED = (
    "evaluate --family megafly --radix 1024",
    "export --format links --radix 256 --nodes 4000000",
    "traffic --radix 256 --nodes 4000000",
    "find --nodes 2000000",
    "evaluate 10001.csv",
    "evaluate large.csv",
    "evaluate nested.json",
    "node nested.xml",
    "place hostlist jobs.txt",
)


def _write_inputs(folder: Path) -> None:
    for total in (1000, 10_000, 10_001):
        (folder / f"{total}.csv").write_text("nodes\n" + "".join(f"{2 + n % 3000}\n" for n in range(total)))
    (folder / "large.csv").write_text("name\n" + "x\n" * 50_000_000)
    (folder / "nested.json").write_text("[" * 1_000_000)
    (folder / "nested.xml").write_text('<system version="1">' + "<pci>" * 100_000 + "</pci>" * 100_000 + "</system>")
    (folder / "jobs.txt").write_text("-N1\n")
    (folder / "hostlist").mkdir()
    (folder / "hostlist/slurm.conf").write_text("NodeName=n[1-9999999999] CPUs=4\n")
    (folder / "hostlist/topology.conf").write_text("SwitchName=s Nodes=n[1-9999999999]\n")


def _measure(command: str, folder: Path) -> tuple[int, float, float]:
    """Exit code, CPU seconds and peak MB."""
    process = subprocess.Popen(
        [sys.executable, "-m", "fabric", *command.split()],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    met = []
    with tempfile.TemporaryDirectory() as name:
        _write_inputs(folder := Path(name))
        for command, size in SCALED.items():
            small, large = (_measure(command.format(each), folder) for each in (size // 10, size))
            time_ratio, memory_ratio = large[1] / small[1], large[2] / small[2]
            print(
                f"{command.format(size)}: exit {large[0]}, {large[1]:.1f} s and {large[2]:.0f} MB; "
                f"{time_ratio:.1f}× and {memory_ratio:.1f}× those of a tenth"
            )
            met.append(small[0] == large[0] == 0 and max(time_ratio, memory_ratio) <= MOST_GROWTH)
        for command in REFUSED:
            code, seconds, _ = _measure(command, folder)
            print(f"{command}: exit {code} after {seconds:.1f} s")
            met.append(code == 2 and seconds <= MOST_REFUSAL_S)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
