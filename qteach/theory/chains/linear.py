"""The two linear problems of a chain: its share of visits to each state, and sums until it leaks away.

Elimination is quick while the chain is narrow, as those of one or two dimensions are. In a wide one it would
fill the memory, but such a chain forgets its start in few jumps, and so GMRES needs few.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..steps import Steps, in_a_thread
from . import blocks
from .errors import NoChain
from .graphs import Jumps

T = TypeVar("T")
Solve = Callable[[np.ndarray], Steps[np.ndarray]]

SHIFT = 1e-11  # It keeps the matrix regular. A chain must forget its start in well under 1 / SHIFT jumps.
MOST_PASSES = 40
AGREEMENT = 1e-9  # Between the shares found from two different guesses, in all.
SMALL = 2000  # States. So few are eliminated whatever their shape.
WIDE = 500  # States at one distance from the first. No square grid within the limit has as many.
MOST_RESTARTS = 30


class Visits(NamedTuple):
    shares: np.ndarray
    is_sure: bool  # Whether they are the same from another guess.


def has_scipy() -> bool:
    """The static site has not."""
    try:
        import scipy  # noqa: F401
    except ImportError:
        return False
    return True


def patiently(steps: Steps[T], size: int) -> Steps[T]:
    """Run work that calls the functions below on so many states. scipy cannot pause, nor can its import."""
    is_slow = has_scipy() and (size > SMALL or "scipy.sparse.linalg" not in sys.modules)
    return (yield from in_a_thread(steps) if is_slow else steps)


def visits(jumps: Jumps, guess: np.ndarray, is_final: Callable[[np.ndarray], bool]) -> Steps[Visits]:
    """The long-run shares. Only if `is_final(shares)` are they found a second time, to make sure."""
    from_guess: Solve
    if _is_wide(jumps):
        from_guess = _Iterative(jumps.backwards()).shares
    else:
        solve = yield from _eliminated(jumps.backwards(), 1 + SHIFT)

        def from_guess(guess: np.ndarray) -> Steps[np.ndarray]:
            return _inverse_iteration(solve, guess)

    shares = yield from from_guess(guess / guess.sum())
    if not is_final(shares):
        return Visits(shares, False)
    unlike = np.random.default_rng(0).random(jumps.size)
    again = yield from from_guess(unlike / unlike.sum())
    return Visits(shares, bool(np.abs(shares - again).sum() < AGREEMENT))


def summing(jumps: Jumps) -> Steps[Solve]:
    """A function that, given what each visit earns, finds what is earned from each state on."""
    if _is_wide(jumps):
        return _Iterative(jumps).sums
    solve = yield from _eliminated(jumps, 1 + 1e-15)

    def sums(earnings: np.ndarray) -> Steps[np.ndarray]:
        yield
        return solve(earnings)

    return sums


def visits_after(jumps: Jumps, inflow: np.ndarray) -> Steps[np.ndarray]:
    """How often each state is visited by those who flow in, until they leak away."""
    sums = yield from summing(jumps.backwards())
    return np.abs((yield from sums(inflow)))


def _inverse_iteration(solve: Callable[[np.ndarray], np.ndarray], shares: np.ndarray) -> Steps[np.ndarray]:
    """Each pass runs the chain for about 1 / SHIFT jumps, until even the small shares stand still."""
    for _ in range(MOST_PASSES):
        before, shares = shares, np.abs(solve(shares))
        shares /= shares.sum()
        if (np.abs(shares - before) <= 1e-12 * shares + 1e-30).all():
            break
        yield
    return shares


def _matrix(jumps: Jumps, diagonal: float) -> Any:
    from scipy import sparse

    chances = sparse.csc_matrix((jumps.chances, (jumps.sources, jumps.targets)), (jumps.size, jumps.size))
    return diagonal * sparse.identity(jumps.size, format="csc") - chances


def _is_wide(jumps: Jumps) -> bool:
    if jumps.size <= SMALL or not has_scipy():
        return False
    from scipy.sparse.csgraph import dijkstra

    distances = dijkstra(abs(_matrix(jumps, 2)), directed=False, indices=0, unweighted=True)
    return bool(np.unique(distances, return_counts=True)[1].max() > WIDE)


def _factors(matrix: Any, order: str) -> Any:
    """The diagonal of such a matrix outweighs the rest, so no rows need be swapped."""
    from scipy.sparse.linalg import splu

    return splu(matrix, permc_spec=order, diag_pivot_thresh=0, options={"SymmetricMode": True})


def _eliminated(jumps: Jumps, diagonal: float) -> Steps[Callable[[np.ndarray], np.ndarray]]:
    if not has_scipy():
        return (yield from blocks.factorised(jumps, diagonal))
    solve: Callable[[np.ndarray], np.ndarray] = _factors(_matrix(jumps, diagonal), "MMD_AT_PLUS_A").solve
    return solve


class _Iterative:
    """GMRES on I − P, helped by a sweep of Gauss-Seidel in each direction."""

    def __init__(self, jumps: Jumps) -> None:
        from scipy import sparse

        matrix = _matrix(jumps, 1 + 1e-15)
        self.matrix = matrix.tocsr()
        self.lower = _factors(sparse.tril(matrix, format="csc"), "NATURAL")
        self.upper = _factors(sparse.triu(matrix, format="csc"), "NATURAL")

    def sweep(self, residual: np.ndarray) -> np.ndarray:
        """Roughly what would have to be added to a solution that leaves this."""
        return np.asarray(self.upper.solve(self.lower.solve(residual)))

    def shares(self, guess: np.ndarray) -> Steps[np.ndarray]:
        """One more term makes the shares add up to 1, and puts what leaks back where the guess is."""
        shares = yield from self._solved(lambda x: self.matrix @ x + guess * x.sum(), guess, guess)
        shares = np.maximum(shares, 0)
        return shares / shares.sum()

    def sums(self, earnings: np.ndarray) -> Steps[np.ndarray]:
        """As `summing` gives."""
        return self._solved(self.matrix.dot, earnings, np.zeros(len(earnings)))

    def _solved(
        self, times: Callable[[np.ndarray], Any], right: np.ndarray, x: np.ndarray
    ) -> Steps[np.ndarray]:
        from scipy.sparse.linalg import LinearOperator, gmres

        swept = LinearOperator(self.matrix.shape, lambda y: times(self.sweep(y)), dtype=float)
        for _ in range(MOST_RESTARTS):
            residual = right - times(x)
            enough = 1e-14 * float(np.linalg.norm(x) or np.linalg.norm(right))
            if np.linalg.norm(residual) <= enough:
                return x
            x = x + self.sweep(gmres(swept, residual, rtol=0, atol=enough / 2, restart=40, maxiter=1)[0])
            yield
        raise NoChain("The equations of its Markov chain did not converge.")
