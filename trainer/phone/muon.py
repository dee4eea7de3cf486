"""The Muon optimiser (Jordan et al., 2024): momentum whose update is made orthogonal.

PyTorch's own works in bfloat16, which most processors emulate so slowly that it takes longer than the network.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM = 0.95
ADAM_STEP = 0.2  # The usual size of AdamW's updates, so that both can have one rate.


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0, "weight_decay": weight_decay})

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            update = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM))
            size = group["lr"] * ADAM_STEP * max(matrix.shape) ** 0.5
            matrix.data.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=size)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, which bring every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x: Tensor = matrix / (torch.linalg.norm(matrix) + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
