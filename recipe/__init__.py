"""Makes the built-in models: `make models`."""
