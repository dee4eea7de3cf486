"""Learns every number of a model's rule from simulated homes."""
