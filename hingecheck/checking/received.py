"""Parts of a problem that only an estimator's own code knows. Its process is asked for them."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from hingecheck.errors import HingecheckError
from hingecheck.problems.records import MOST_COLUMNS, numbers
from hingecheck.reference import Array
from hingecheck.solvers.process import Profile
from hingecheck.verdict.problem import Problem
from hingecheck.worker.values import Message


def kernel_function(profile: Profile) -> Callable[[Array, Array], Array]:
    @lru_cache(maxsize=4096)
    def gram(first: bytes, second: bytes, d: int) -> Array:
        U, V = (np.frombuffer(rows).reshape(-1, d) for rows in (first, second))
        request = {"inspect": "gram", "U": U.tolist(), "V": V.tolist()}
        K = _asked(profile, request, len(U) * len(V), "The solver's kernel")
        if K.shape != (len(U), len(V)) or (first == second and not np.allclose(K, K.T)):
            raise HingecheckError("The solver's kernel does not give a symmetric matrix.")
        return K

    return lambda U, V: gram(U.astype(float).tobytes(), V.astype(float).tobytes(), U.shape[1])


def front(profile: Profile) -> Callable[[Problem], Problem]:
    """Turns a problem into the one that the last step of the pipeline receives."""

    @cache
    def received(problem: Problem) -> Problem:
        request = {"inspect": "received", "X": problem.X.tolist(), "y": problem.y.tolist()}
        X = _asked(profile, request, problem.n * MOST_COLUMNS, "What the pipeline's steps give")
        if X.ndim != 2 or len(X) != problem.n or not X.size:
            raise HingecheckError("The pipeline's steps do not give a row for each row.")
        return problem.but(X=X + 0.0)

    return received


def _asked(profile: Profile, request: Message, size: int, what: str) -> Array:
    assert profile.ask
    reply = profile.ask(request, size)
    if "error" in reply:
        raise HingecheckError(f"{what} cannot be worked out: {reply['error']}")
    return numbers(reply.get("value"), what)
