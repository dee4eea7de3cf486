"""Trained floats to a fixed-point model, and that model to what a device takes."""
