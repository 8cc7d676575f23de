"""A sized fabric as things to buy: racks, cables, a bill and its power."""
