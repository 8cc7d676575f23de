"""The three classic designs, radix 36 with 16 leaves at 200 Gbit/s, worked out on paper."""

# down: nodes, spines, bisection GB/s, per node GB/s, efficiency, fit for all-to-all
CLASSIC = {
    18: (288, 9, 3600, 25.00, 1.00, True),
    24: (384, 6, 2400, 12.50, 0.50, False),
    27: (432, 9, 1800, 8.33, 0.33, False),
}


def classic_row(result):
    """The same figures, from `evaluate`'s keys."""
    keys = ("node_count", "spine_count", "bisection_gbyte_s", "per_node_gbyte_s", "efficiency", "all_to_all_ok")
    return tuple(round(result[key], 2) for key in keys)
