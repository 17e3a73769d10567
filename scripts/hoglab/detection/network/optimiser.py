"""Muon (Jordan et al. 2024) for the convolutions, and AdamW for the few other parameters.

Muon takes equal steps in all of a matrix's directions, which suits a short training. Here a step
is also in proportion to each filter's size, since folding batch norm leaves those very unequal.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

MUON_RATE, ADAM_RATE = 0.02, 0.003
BACKBONE_SHARE = 0.25
"""The backbone's learning rate, as a share of that of the new layers."""
MOMENTUM = 0.9


class Optimiser:
    def __init__(self, network: Any, precision: torch.dtype) -> None:
        self.precision = precision
        pretrained = set(network.backbone.parameters())
        self.parameters = [each for each in network.parameters() if each.requires_grad]
        shares = {each: BACKBONE_SHARE if each in pretrained else 1 for each in self.parameters}
        self.matrices = [each for each in shares if each.ndim == 4 and each.shape[1] > 1]
        self.momenta = {each: torch.zeros_like(each) for each in self.matrices}
        self.filter_sizes = {each: each.detach().flatten(1).norm(dim=1) for each in self.matrices}
        self.shares = shares
        others = [each for each in shares if each not in self.momenta]
        groups = [
            {"params": [each for each in others if shares[each] == share], "share": share}
            for share in (BACKBONE_SHARE, 1)
        ]
        self.adam = torch.optim.AdamW(groups, betas=(MOMENTUM, 0.99), fused=True)

    def step(self, gradients: list[Tensor], rate: float, run_all: Callable[..., Iterable]) -> None:
        """`rate` is a share of the full learning rate. `run_all` is a `map`, perhaps on threads."""
        norm = nn.utils.get_total_norm(gradients, foreach=True) + 1e-12
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.grad = gradient.div_(norm)
        for group in self.adam.param_groups:
            group["lr"] = rate * ADAM_RATE * group["share"]
        self.adam.step()
        list(run_all(lambda matrix: self._muon_step(matrix, rate * MUON_RATE), self.matrices))

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self.adam.state_dict(), "momenta": list(self.momenta.values())}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.adam.load_state_dict(state["adam"])
        self.momenta = dict(zip(self.matrices, state["momenta"], strict=True))

    @torch.no_grad()
    def _muon_step(self, matrix: Tensor, rate: float) -> None:
        momentum = self.momenta[matrix].lerp_(matrix.grad, 1 - MOMENTUM)
        sizes = self.filter_sizes[matrix][:, None]
        direction = matrix.grad.lerp(momentum, MOMENTUM).flatten(1) * sizes
        step = orthogonalised(direction, self.precision) * sizes
        rate *= self.shares[matrix] * (len(step) / min(step.shape)) ** 0.5
        matrix.sub_(step.view(matrix.shape), alpha=rate)


def orthogonalised(matrix: Tensor, precision: torch.dtype) -> Tensor:
    """With its singular values brought near 1, by five Newton-Schulz steps."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide = matrix.T if is_tall else matrix
    wide = (wide / (wide.norm() + 1e-20)).to(precision)
    for _ in range(5):
        gram = wide @ wide.T
        wide = wide.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide.T if is_tall else wide
