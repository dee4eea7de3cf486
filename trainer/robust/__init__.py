"""The `robust` and `tiny` recipes, whose speakers are known by the slopes of their tables."""
