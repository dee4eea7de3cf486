"""The model format and the runtime that identifies speakers. Needs only NumPy."""
