"""How well the built-in models do. Tests hold the manual to every figure of these."""
