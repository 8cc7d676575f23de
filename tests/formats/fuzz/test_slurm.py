"""Damaged Slurm input gets a message, or jobs can be placed on what was read."""

import random
from contextlib import suppress

import pytest

from fabric.formats.slurm import read_sacct, read_site
from fabric.formats.slurm.kept_script import kept_script
from fabric.formats.slurm.sbatch import MODELLED
from fabric.formats.slurm.scripts import parse_jobs, parse_request
from fabric.jobs.slurm import Scheduler, advise_on, compress, expand, simulate
from fabric.model.errors import FabricError
from tests.support.fuzz import ROUNDS, fuzz
from tests.support.slurm import site

pytestmark = pytest.mark.slow

JOBS = [
    "-N2 --gpus-per-node=8 --cpus-per-gpu=2 --switches=1@10\n--gpus=h100:12 -p a,b -x n[01-02]\n",
    "sbatch -N1-3 -n6 --gres=gpu:2,nic:1 -w 'n[03,05]' job.sh 5\n$ srun -l -n4 \\\n --tres-per-task=cpu=2,gres/gpu=1\n",
    "--sockets-per-node 2 --gpus-per-socket 1 --exclusive # all\n-G4 --ntasks-per-gpu=2 -c3\n",
    "-N4 --segment=2 --exclusive=topo -B 2:4 --gres=gpu:1g.10gb\n-N6 --segment=3 -w n[1-2]\n",
    "-n8 --ntasks-per-node=4 --gpus-per-task=h100:2\n-N2-4 --gpus=9\n-N2-5 --ntasks-per-node=2\n",
    '#!/bin/bash\n#SBATCH -J "a b" --time 1:00\n#SBATCH --nodes=2 # two\n#SBATCH --gres=gpu:h100:4 -c2\nsrun app\n',
]
FILES = {
    "slurm.conf": [
        "ClusterName=c\nSlurmctldHost=head\nSelectTypeParameters=CR_Socket\nTopologyPlugin=topology/tree\n"
        "Include /etc/slurm/%c-nodes.conf\nDownNodes=n8 State=DRAIN\nNodeSet=fast Feature=ib Nodes=n7\n"
        "PartitionName=DEFAULT Nodes=ALL\nPartitionName=a Nodes=fast,feature{ib} Default=YES\nPartitionName=b\n"
    ],
    "c-nodes.conf": [
        "NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 Weight=1\n"
        'NodeName=n[1-4] Features=ib Gres="gpu:h100:4(S:0-1),nic:2" \\\n  RestrictedCoresPerGPU=2\n'
        "NodeName=n[5-8] CPUs=16 Boards=1 SocketsPerBoard=2 Gres=gpu:a100:1,gpu:t4:1 State=UNKNOWN\n"
    ],
    "gres.conf": [
        "AutoDetect=off\nNodeName=n[1-4] Name=gpu Type=h100 File=/dev/nvidia[0-1] Cores=0-7\n"
        "NodeName=n[1-4] Name=gpu Type=h100 Count=2 Cores=8-15\nName=nic Count=2\nInclude more.conf\n"
    ],
    "topology.conf": [
        "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-5] LinkSpeed=400\nSwitchName=s3 Nodes=n6,n7,n8\n"
        "SwitchName=p1 Switches=s[1-2]\nSwitchName=p2 Switches=s[2-3]\nSwitchName=top Switches=p1,p2\n",
        "BlockName=b1 Nodes=n[1-4]\nBlockName=b2 Nodes=n[5-8]\nBlockSizes=4,8\n",
        "SwitchName=s Level=0 Nodes=feature{ib}\nSwitchName=r Level=1 Nodes=n[1-4] Switches=s\n",
    ],
}
YAML = """\
- topology: ib
  cluster_default: true
  tree:
    switches:
      - {switch: top, children: "s[1-2]"}
      - switch: s1
        nodes: &first n[1-4]
      - switch: s2
        nodes: n[5-7]
- topology: racks
  block:
    block_sizes: [2, 4]
    blocks:
      - block: b1
        nodes: *first
      - block: b2
        nodes: n5,n6
- topology: none
  flat: true
"""
SACCT = [
    "JobID|JobName|Elapsed|AllocTRES\n1|a|1-02:00:00|cpu=128,gres/gpu=16,node=4\n1.0|b|00:10|cpu=1\n"
    "2_7|c|00:10:30|cpu=4,gres/gpu:a100=2,node=2\n",
    'ElapsedRaw,NNodes,NCPUS,ReqTRES\n600,1,8,"gres/gpu=4,mem=1G"\n60,3,1K,gres/gpu=7\n',
    "Start|End|AllocTRES\n2025-01-01T00:00:00|2025-01-02T02:00:00|cpu=8,gres/gpu=8,node=1\nNone|Unknown|\n",
]


def place(cluster, requests):
    scheduler = Scheduler(cluster)
    for request in requests:
        placement = scheduler.consider(request)
        assert bool(placement.nodes) == (placement.outcome == "placed") != bool(placement.reason)
        assert all(advice.text for advice in advise_on(scheduler, placement))
        scheduler.start(placement)


def test_lists_and_scripts():
    cluster = site()
    fuzz(parse_jobs, JOBS, lambda requests: place(cluster, requests))


def test_one_request_which_the_link_spells_again():
    cluster = site()

    def use(request):
        place(cluster, [request])
        assert parse_request(f"-J x {request.options}").options == request.options

    fuzz(parse_request, [*JOBS[0].splitlines(), *JOBS[2].splitlines(), JOBS[-1]], use)


def test_what_is_kept_of_a_script_asks_for_the_same_with_the_same_warnings():
    script = (
        "#!/usr/bin/env bash\n# SECRET\n#PBS -v SECRET\n#SBATCH -N2 --mem=1G -w n[01-02] # SECRET\n  #SBATCH -c4\n"
        "#SBATCH --export=ALL,KEY=SECRET --wrap 'run SECRET' --container-env=SECRET -J 'a #b'\n"
        "KEY=SECRET\n#SBATCH -n8\nsrun SECRET\n"
    )
    assert "SECRET" not in kept_script(script) and kept_script("-N2") == ""

    def read(text):
        kept = kept_script(text)
        assert kept_script(kept) == kept
        return parse_request(text), parse_request(kept or text)

    def same(requests):
        assert requests[0].options == requests[1].options and len(requests[0].warnings) == len(requests[1].warnings)

    assert len(set(read(script))) == 1 and len(read(script)[0].warnings) == 5
    fuzz(read, [script, JOBS[-1]], same)


def test_hostlists():
    def use(names):
        assert expand(compress(names)) == names
        cluster = read_site({"topology.conf": f"SwitchName=s Nodes={compress(names)}"}.get)
        place(cluster, parse_jobs("--gpus=9"))

    fuzz(expand, ["gpu[01-04,07],login", "r[1-2]n[8-11]-ib a9,a10"], use)


@pytest.mark.parametrize("name", FILES)
def test_each_file_of_a_site(name):
    files = {name: texts[0] for name, texts in FILES.items()}
    requests = parse_jobs("--gpus=6 --cpus-per-gpu=2\n-N2 -p b --gres=gpu:1 --exclusive\n--gpus=t4:1 -n40\n" + JOBS[2])
    fuzz(lambda text: read_site((files | {name: text}).get), FILES[name], lambda cluster: place(cluster, requests))


def test_topology_yaml():
    nodes = "NodeName=n[1-8] CPUs=8 Gres=gpu:2\n"
    partitions = "PartitionName=a Nodes=ALL Topology=racks\nPartitionName=b Nodes=ALL Topology=none"
    requests = parse_jobs("-N3 -p a\n-N4 --segment=2 -p a,b --gpus=6\n--gpus=3 --exclusive=topo\n-p b -n9\n-w n8")

    def read(text):
        return read_site({"slurm.conf": nodes + partitions, "topology.yaml": text}.get)

    fuzz(read, [YAML], lambda cluster: place(cluster, requests))


def test_a_site_without_a_topology_file():
    requests = parse_jobs("--gpus=6 --cpus-per-gpu=2\n-N2 --gres=gpu:1 --exclusive\n-N2 -n40 -w n2\n" + JOBS[2])
    fuzz(lambda text: read_site({"slurm.conf": text}.get), FILES["c-nodes.conf"], lambda own: place(own, requests))


def test_sacct():
    cluster = site()

    def use(mix):
        assert 0 <= simulate(cluster, mix, job_count=5, load=0.2).utilisation <= 1

    fuzz(read_sacct, SACCT, use)


@pytest.mark.parametrize("topology", [*FILES["topology.conf"][:2], None], ids=["tree", "block", "flat"])
def test_options_in_any_combination(topology):
    """Damage seldom brings two options together, and their contradictions lie there."""
    rng, counts = random.Random(0), ["1", "1", "2", "2", "3", "4", "8", "30", "100000000"]
    special = {
        "gres": ["gpu:2", "gpu:h100:4", "gpu:t4:1,gpu:a100:1"],
        "gpus": [*counts, "h100:2", "t4:1,a100:2"],
        "gpus-per-task": [*counts, "h100:1", "t4:1,a100:1"],
        "tres-per-task": ["cpu=2", "gres/gpu=1"],
        "nodes": [*counts, "1-2", "2-5", "3-100000000"],
        "nodelist": ["n1", "n[2-6]"],
        "exclude": ["n1", "n[1-8]"],
        "partition": ["a", "b"],
        "exclusive": ["", "topo"],
    }
    cluster = read_site(({name: texts[0] for name, texts in FILES.items()} | {"topology.conf": topology}).get)

    def request():
        names = rng.sample(sorted(MODELLED), rng.randint(1, 4))
        return parse_request(" ".join(f"--{name}={rng.choice(special.get(name, counts))}" for name in names))

    for _ in range(ROUNDS):
        with suppress(FabricError):
            place(cluster, [request() for _ in range(3)])
