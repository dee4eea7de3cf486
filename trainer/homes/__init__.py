"""Simulated homes: a corpus's speakers, who share a random channel with their guests."""
