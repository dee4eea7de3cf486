"""The `locutor` command."""

import os

# BLAS threads take longer to start than a clip takes to identify, and the trainer runs threads of its own.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
