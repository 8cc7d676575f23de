"""The search on arrays, against the same rules worked slowly with sets, on trees larger than those recorded."""

import random

import networkx as nx
import pytest

from fabric.jobs.slurm import leaf_order
from tests.support.slurm import last, site


def slow_choice(tree, leaves, free, nodes, per_node, total):
    """`tree` points from parent to child; `leaves` gives each leaf's nodes. CPUs never run short here."""
    rank = {node: min(gpus, per_node or total) for node, gpus in free.items() if gpus >= max(per_node, 1)}
    hops = dict(nx.all_pairs_shortest_path_length(tree.to_undirected()))

    def enough(chosen):
        return len(chosen) >= nodes and sum(rank[node] for node in chosen) >= total

    def chain(leaf):
        return {leaf} | nx.ancestors(tree, leaf)

    def take(leaf):
        before = len(taken)
        for node in leaves[leaf]:
            if node in pool and not enough(taken):
                taken.add(node)
        return len(taken) - before

    def compare(own, other):
        """Whether `own` is better, and whether it or its ancestor last compared fits."""
        fits = [size[switch] >= nodes - len(taken) for switch in (own, other)]
        if any(fits):
            return fits[0] and (not fits[1] or size[own] < size[other]), fits[0]
        parents = [next(tree.predecessors(switch)) for switch in (own, other)]
        return compare(*parents) if parents[0] != parents[1] else (size[own] > size[other], False)

    if not enough(rank):
        return []
    pool = set()
    for level in sorted(set(rank.values()), reverse=True):
        if not enough(pool):
            taken, pool = pool, pool | {node for node in rank if rank[node] == level}
    size = {top: sum(len(pool & set(leaves[leaf])) for leaf in leaves if top in chain(leaf)) for top in tree}
    used = [leaf for leaf in leaves if taken & set(leaves[leaf])]
    anchors, topped_up = list({switch for leaf in used for switch in chain(leaf)}), 0
    for leaf in used:
        topped_up += take(leaf)
        size |= {switch: size[switch] - topped_up for switch in chain(leaf)}
    while not enough(taken):
        leader, *challengers = [leaf for leaf in leaves if leaf not in used and size[leaf]]
        for leaf in challengers:
            better, fits = compare(leaf, leader)
            gap = sum(hops[anchor][leaf] - hops[anchor][leader] for anchor in anchors)
            if (gap == 0 and better) or (gap < 0 and fits):
                leader = leaf
        take(leader)
        used.append(leader)
        anchors.append(leader)
        size |= {switch: size[switch] - size[leader] for switch in chain(leader)}
    return sorted(taken)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_fast_search_takes_the_same_nodes(seed):
    rng, spanning = random.Random(seed), 0
    for _ in range(60):
        leaves = {f"l{leaf:02}": [f"n{leaf:02}{at}" for at in range(rng.randint(2, 4))] for leaf in range(16)}
        tree = nx.DiGraph([(f"p{int(leaf[1:]) // rng.choice([4, 4, 5])}", leaf) for leaf in leaves])
        tree.add_edges_from([("root", pod) for pod in tree if pod not in leaves])
        free = {node: rng.choice([0, 2, 3, 4, 4, 4]) for nodes in leaves.values() for node in nodes}
        lines = [f"SwitchName={leaf} Nodes={','.join(nodes)}" for leaf, nodes in leaves.items()]
        lines += [f"SwitchName={top} Switches={','.join(tree[top])}" for top in tree if top not in leaves]
        cluster = site("\n".join(f"NodeName={n} CPUs=64 Gres=gpu:{gpus}" for n, gpus in free.items()), "\n".join(lines))
        nodes, per_node, total = rng.randint(1, 24), rng.choice([2, 4]), rng.randint(1, 130)
        per_node_job = last(cluster, f"-N{nodes} --gres=gpu:{per_node}")
        assert list(per_node_job.nodes) == slow_choice(tree, leaves, free, nodes, per_node, 0)
        assert list(last(cluster, f"--gpus={total}").nodes) == slow_choice(tree, leaves, free, 1, 0, total)
        spanning += len(per_node_job.leaves) > 2
    assert spanning > 20


@pytest.mark.parametrize("pods", [1, 7])
def test_shortcuts_pick_the_leaves_that_a_scan_for_each_would(monkeypatch, pods):
    rng, leaves, placed = random.Random(pods), range(60), 0
    for _ in range(12):
        nodes = [f"NodeName=l{leaf}n[1-{rng.randint(1, 4)}]" for leaf in leaves]
        lines = [f"SwitchName=l{leaf} Nodes={names[9:]}" for leaf, names in zip(leaves, nodes, strict=True)]
        pod_of = [leaf if leaf < pods else rng.randrange(pods) for leaf in leaves]
        for pod in range(pods):
            lines.append(f"SwitchName=p{pod} Switches={','.join(f'l{x}' for x in leaves if pod_of[x] == pod)}")
        lines += [f"SwitchName=root Switches=p[0-{pods - 1}]"] * (pods > 1)
        sizes = (f"{names} CPUs={rng.choice([8, 16])} Gres=gpu:{rng.choice([4] * 9 + [2, 8])}" for names in nodes)
        cluster, size = site("\n".join(sizes), "\n".join(lines)), rng.randint(20, 110)
        for options in (f"-N{size}", f"--gpus={4 * size}", f"--gpus={4 * size} --cpus-per-gpu=2", f"-n{9 * size}"):
            choices = []
            for scans in (0, len(leaves)):
                monkeypatch.setattr(leaf_order, "SCANS_BEFORE_SHORTCUTS", scans)
                choices.append(list(last(cluster, options).nodes))
            assert choices[0] == choices[1], options
            placed += bool(choices[0])
    assert placed > 40
