"""Speed, as ratios to a peer in the same run. See docs/validation.md."""
