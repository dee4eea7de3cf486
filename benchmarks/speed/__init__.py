"""Time, instructions and memory, beside a baseline in the same run."""
