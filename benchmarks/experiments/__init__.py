"""The papers' experiments and our own, which train many models."""
