"""What jobs get from a cluster."""
