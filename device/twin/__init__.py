"""The C runtime again in NumPy, bit for bit. Each module is named after the C file that it mirrors."""
