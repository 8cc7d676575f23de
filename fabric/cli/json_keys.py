"""What the keys of each command's `--json` hold. `--help` prints them, and a test holds them against real output.

An entry's key lists the names that it explains. The keys of a design's result are declared with its figures.
"""

from fabric.planning.result import result_help

_SENTENCES = "Lists of sentences."

_KEYS = {
    "find": {
        "is_reference": "Whether this is the vendor's own design. Each result also has the keys of `evaluate`.",
        "is_unusual": "Whether it has more planes than vendors build for the node, or a family that they do not build "
        "on its technology.",
        "catches": "Sentences on what a buyer should know, the weightiest first. With a model, the result also has "
        "`cost_per_million_tokens`, `step_seconds`, `days` and the three `net_saving` keys of `train`.",
    },
    "routes": {
        "from to distance_hops": "The two leaves, and how far apart they are.",
        "classes": "Each class of route has a `name`, a `count` and up to `--list` `routes`. A route has its "
        "`switches`, and the number of `ways` that parallel links give it.",
        "max_leaf_hops max_switch_hops": "The diameters between leaves and between all switches, found on the wiring.",
        "max_hops_are": "`exact`, or `at most` for the largest fabrics, which get their family's bounds: 3 between "
        "leaves, and 5 between a Megafly's switches.",
    },
    "quote": {
        "missing short surplus incompatible unknown substitute": "The findings. Each has `part_number`, "
        "`model_number`, `description`, `needed`, `spares`, `quoted`, a `reason`, the quote's `lines`, and the "
        "`amount` at issue with its `cost` and `currency`. A missing part costs the bill's price, and any other the "
        "quoted one.",
        "can_build": "Whether nothing is missing or short.",
        "quoted_cost currency": "The sum of the quote's parts, or null if one has no price.",
        "bill_cost bill_currency": "The cost of the bill, with spares.",
        "notes": "What was passed over, and sums that do not add up.",
    },
    "node": {
        "name gpu_model gpus nics fabric_nics nic_gbit_s numa domain_gpus": "What was read. Unknown facts are null.",
        "links_known": "False where the source lists no GPU links. The score and the degree are then unknown too.",
        "fast_pairs topology_score": "The pairs of GPUs that a fast link joins, and their share of all pairs. A "
        "single GPU scores 1.",
        "islands": "The sets of GPUs that fast links connect.",
        "max_tensor_parallel": "The highest degree of tensor parallelism. An NVLink domain counts whole.",
        "bandwidth_gbyte_s": "The matrix of rates from one GPU to another, while the rest are idle.",
        "nearest_nic": "The fabric NIC with the shortest PCIe path from each GPU. Equally near NICs are shared evenly.",
        "picked reason": "The GPUs that `--pick` chose, and why.",
        "assumptions warnings": _SENTENCES,
    },
    "place": {
        "request": "The options that bear on placement.",
        "outcome": "`placed`, `pending` (accepted but not started) or `rejected` (refused at submission).",
        "reason": "Why the job did not start, and what is free.",
        "nodes gpu_ids": "For each node's name, its `gpus` and `cpus`; and the numbers of the GPUs taken.",
        "leaves blocks partition": "The leaves and blocks that the job spans, and the partition that it was tried in. "
        "On a site with blocks, the leaves are the blocks. A flat network has neither.",
        "all_reduce all_to_all": "`bus_gbyte_s` for the job alone, with `bus_is` and `limited_by`, and "
        "`sharing_gbyte_s` while all listed jobs communicate. They are null on a site's cluster, and for a job that "
        "is not placed or has fewer than two GPUs. For a mix they hold `median_gbyte_s`, `slowest_tenth_gbyte_s` and "
        "`kept_share`.",
        "warnings advice cluster_notes": "Lists of sentences. The output of sacct gives one result for the whole mix, "
        "with `job_count`, `rejected_count`, `utilisation_share`, `stranded_gpus`, `one_leaf_share` and "
        "`multi_node_one_leaf_share`.",
    },
    "collectives": {
        "all_reduce all_gather reduce_scatter all_to_all": "For large messages: `bus_gbyte_s`, `limited_by`, and "
        "`bus_is`, which is `at most` where a level of unknown speed was left out. For the given message, with "
        "latency: `seconds`, `achieved_bus_gbyte_s` and `algorithm`. They are null for one GPU, or if no level is "
        "known.",
        "ladder_gbyte_s ladder_is": "One GPU's line rate by reach, and its certainty. `neighbour` is the fastest "
        "pair. `island` is all fast links of the worst-linked GPU in the largest island or NVLink domain. `node` is "
        "between islands. `leaf` is the node's ports ÷ its GPUs, `block` what the uplinks leave of that across a pod "
        "or group, and `bisection` the per-node bandwidth ÷ GPUs. A rung that the design lacks is left out.",
        "layout": "With `--tensor` or `--pipeline`: the `degree` of `tensor`, `pipeline` and `data`, and the `reach` "
        "of each, which is a rung of the ladder.",
        "warnings": "Sentences on the design and the layout.",
    },
    "train": {
        "name model parameter_count active_parameter_count": "The design and the model. Counts leave out biases.",
        "step_seconds days": "The time with the job's overlap, without failures, checkpoints or evaluation.",
        "step_seconds_low days_low step_seconds_high days_high": "The same with full overlap, and with none. Each "
        "case has its own best layout.",
        "parts_seconds": "`compute`, `tensor`, `context`, `expert`, `pipeline`, `bubble`, `data` and `optimizer`, "
        "which sum to the step. Traffic counts only where compute does not hide it.",
        "layout data_degree gpus sequence global_batch": "What was searched or left on auto, under the job's keys.",
        "memory_gbyte fits": "The memory that the fullest GPU needs, and whether it has that much.",
        "mfu_share": "The share of the peak at the job's precision, with causal attention and without recompute.",
        "traffic": "For each kind: its `name`, the `gpus` in a group, the `gbyte` that a GPU sends in a step, "
        "`limited_by`, and the `levels` that it crosses, each with the `bus_gbyte_s` that it allows.",
        "cluster_cost cost_per_million_tokens currency": "The cost of GPUs, network and electricity over the site's "
        "years.",
        "net_saving net_saving_low net_saving_high": "The saving against the baseline, and its least and most over "
        "the three cases of overlap.",
        "warnings": "A list of sentences.",
    },
    "traffic": {
        "pattern routing subset receivers seed failed": "What was run.",
        "rate_gbyte_s rate_is": "The rate of each sending endpoint, capped at its link. It is 0 once one is cut off.",
        "survivor_rate_gbyte_s slowest_rate_gbyte_s": "Two names for the rate of the endpoints that are not cut off.",
        "intact_rate_gbyte_s": "The survivors' rate before `--fail`.",
        "rate_upper_gbyte_s": "The ceiling, where the best routing is known only by bounds.",
        "fabric_rate_gbyte_s": "The rate without the cap of the nodes' links, or null if no traffic leaves a switch.",
        "flows_are mean_rate_gbyte_s": "Whether hashed flows are `all` or `a sample`. Except in all-to-all, their "
        "mean rate if links are shared max-min fairly and no flow waits for another.",
        "unreachable_endpoints failed_link_count sender_count": "What is cut off, what is down, and who sends.",
        "min_cut_lower_gbyte_s min_cut_upper_gbyte_s min_cut_side": "The bounds on the minimum cut, and the switches "
        "on one side of the smallest cut found.",
        "max_hops mean_hops": "The shortest paths between survivors, or null where only a subset can be routed.",
        "node_count endpoint_count switch_count switch_link_count": "The counts before `--fail`.",
        "nameless_adapter_count": "How many of the nodes are adapters without a host name.",
        "worst_leaf_oversubscription": "That leaf's speed to nodes ÷ its speed to switches. It counts only what is "
        "cabled, so it is below the design's where no leaf is full or the NICs are slower than their ports.",
        "bottleneck_tier bottleneck_count bottlenecks": "The tier that sets the rate, and up to 10 of its full links, "
        "each with `from`, `to`, `tier`, `load_gbyte_s` and `utilisation`.",
        "hottest_links": "The 10 busiest links between switches, in the same form.",
        "tier_loads": "For each `tier`, its `link_count`, `mean_utilisation` and `max_utilisation`.",
        "worst": "With `--worst`, for a `leaf`, `spine`, `core` and `link`: its `name`, `unreachable_endpoints`, "
        "`survivor_rate_gbyte_s`, `loss_share` with `loss_is`, and `search`. The search tried `every one`; or, in a "
        "large tree, `one of each kind` whose surroundings and loads look the same; or `a sample`, busiest first.",
        "checkpoint": "With `--checkpoint-gbyte`: the `gbyte` written, the `network` that carries them, the rates "
        "that it and the storage servers allow, `network_gbyte_s` and `servers_gbyte_s`, the lower of the two as "
        "`gbyte_s`, and the `seconds`. On a shared network, `compute_share` is what all-to-all keeps meanwhile.",
        "random_failures": "For each `--fail-links-percent`: `failed_link_percent`, `failed_link_count`, "
        "`trial_count`, and the survivors' rate, the loss and the endpoints cut off at the percentiles `p5`, `p50` "
        "and `p95`.",
        "paths max_switch_hops": "With `--paths`: `leaf_pair_count` ordered pairs of leaves are `hops` apart, by "
        "`shortest_path_count` paths.",
        "warnings notes": "For a file: its weak spots, and what was inferred or left out.",
    },
    "audit": {
        "unexpected miswired missing slow": "The faults. Each has `a_device`, `a_port`, `b_device`, `b_port` and "
        "`speed_gbit_s` as designed, or as found if it is unexpected. It also has what was `found`, the `fix`, its "
        "`step`, the cable's `label`, `a_site_name`, `a_rack`, `b_site_name` and `b_rack`.",
        "name_map": "The names that differ: `built`, `design`, and `by`, which is `map`, `spelling` or `wiring`.",
        "speed_differences": "Fabric-wide differences: `designed_gbit_s`, `found_gbit_s` and `link_count`.",
        "unmatched_built unmatched_design": "Devices that match nothing. A built one has a `name` and a `likely` one.",
        "designed built": "For each wiring: `endpoint_count`, `rate_gbyte_s`, `min_cut_lower_gbyte_s` and "
        "`min_cut_upper_gbyte_s`.",
        "link_count plane_numbers notes": "What was compared.",
        "unchecked_link_count": "Links that LLDP does not show, as a switch's list is lacking or no server runs it.",
    },
}


def json_keys(command: str) -> dict[str, str]:
    """Map names, with spaces between them, to what they hold. A command without `--json` has none."""
    return result_help() if command == "evaluate" else _KEYS.get(command, {})
