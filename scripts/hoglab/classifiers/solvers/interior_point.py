"""The SVM by a primal-dual interior-point method, with Mehrotra's predictor and corrector.

It takes a few dozen Newton steps, whatever C and the scales of the columns are.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hoglab.arrays import Array
from hoglab.errors import InputError

MAX_STEPS = 150
RELATIVE_GAP = 1e-8
STEP_SHARE = 0.99
"""Of the way to the nearest bound."""
ROWS_AT_ONCE = 2048

NewtonStep = Callable[[Array], tuple[Array, Array]]
"""From the wanted change in margins, to the changes in the model and in the alphas."""


class GramProblem:
    """The model is a signed coefficient for each sample, then the bias."""

    def __init__(self, gram: Array, signs: Array) -> None:
        self.gram, self.signs, self.width = gram.astype(np.float64, copy=False), signs, len(gram)
        self.rounding = max(100 * np.finfo(gram.dtype).eps, 1e-12) * gram.diagonal().mean()

    def margins(self, model: Array) -> Array:
        return self.signs * (self.gram @ model[:-1] + model[-1])

    def newton_step(self, model: Array, alphas: Array, slack_rates: Array) -> NewtonStep:
        solve = _cholesky_solver(self.gram.copy(), slack_rates + self.rounding)
        along_bias = solve(np.ones(self.width))
        lag = self.signs * alphas - model[:-1]
        lag_margins = self.gram @ lag

        def step(wanted: Array) -> tuple[Array, Array]:
            move = solve(self.signs * wanted - lag_margins)
            bias_move = (move.sum() + self.signs @ alphas) / along_bias.sum()
            move -= bias_move * along_bias
            return np.append(move + lag, bias_move), self.signs * move

        return step


class VectorProblem:
    """The model is a weight for each column, then the bias. Time is linear in the samples."""

    def __init__(self, vectors: Array, signs: Array) -> None:
        self.vectors, self.signs, self.width = vectors, signs, vectors.shape[1]
        self.penalised = np.append(np.ones(self.width), 0)

    def margins(self, model: Array) -> Array:
        return np.concatenate([block @ model for _, block in self._blocks()])

    def newton_step(self, model: Array, alphas: Array, slack_rates: Array) -> NewtonStep:
        hessian = np.diag(self.penalised)
        for rows, block in self._blocks():
            block /= np.sqrt(slack_rates[rows, None])
            hessian += block.T @ block
        solve = _cholesky_solver(hessian, 1e-14 * hessian.diagonal())

        def step(wanted: Array) -> tuple[Array, Array]:
            pulls = alphas + wanted / slack_rates
            pull = sum(pulls[rows] @ block for rows, block in self._blocks())
            move = solve(pull - self.penalised * model)
            return move, (wanted - self.margins(move)) / slack_rates

        return step

    def _blocks(self) -> Iterator[tuple[slice, Array]]:
        """Signed rows with a 1 for the bias, in float64 but never all at once."""
        for start in range(0, len(self.signs), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            signs = self.signs[rows, None].astype(np.float64)
            yield rows, np.hstack([self.vectors[rows] * signs, signs])


def solve_by_interior_point(
    problem: GramProblem | VectorProblem, costs: Array
) -> tuple[Array, Array]:
    """The model and the alphas.

    Row 0 of `slacks` is how far each margin is past 1, and row 1 how far it falls short.
    Their multipliers, the `duals`, are the alphas and what is left of the costs.
    """
    model, side = np.zeros(problem.width + 1), np.array([[1.0], [-1.0]])
    alphas = np.minimum(costs / 2, 1)
    duals, slacks = np.array([alphas, costs - alphas]), np.ones((2, len(costs)))
    for _ in range(MAX_STEPS):
        shortfalls = 1 - problem.margins(model)
        gap = (duals * slacks).mean()
        infeasibility = np.abs(shortfalls + slacks[0] - slacks[1]).max()
        if gap < RELATIVE_GAP * duals[0].mean() and infeasibility < 1e-4:
            return model, duals[0]
        try:
            newton_step = problem.newton_step(model, duals[0], (slacks / duals).sum(axis=0))
        except np.linalg.LinAlgError:
            break
        targets = np.zeros_like(duals)
        for is_predictor in (True, False):
            move, alpha_move = newton_step(shortfalls + (side * targets / duals).sum(axis=0))
            dual_moves = side * alpha_move
            slack_moves = (targets - slacks * dual_moves) / duals - slacks
            length = 1 / max(1, (-dual_moves / duals).max(), (-slack_moves / slacks).max())
            if is_predictor:
                hoped = ((duals + length * dual_moves) * (slacks + length * slack_moves)).mean()
                targets = (hoped / gap) ** 3 * gap - dual_moves * slack_moves
        model += STEP_SHARE * length * move
        duals += STEP_SHARE * length * dual_moves
        slacks += STEP_SHARE * length * slack_moves
    raise InputError(
        "C: the SVM did not converge, as rounding swamps so large a C on these vectors. "
        "Lower C, or bring the columns to a scale of about 1."
    )


def _cholesky_solver(matrix: Array, diagonal: Array) -> Callable[[Array], Array]:
    """Solves (matrix + diagonal) x = b. The matrix is overwritten."""
    from scipy.linalg import cho_factor, cho_solve

    matrix.flat[:: len(matrix) + 1] += diagonal
    factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return partial(cho_solve, factor, check_finite=False)
