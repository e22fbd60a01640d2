"""A stand-in for the child process, so that the steps of a check can be tested without one."""

from hingecheck.solvers.running import Limits, Profile


class InProcess:
    def __init__(self, fit):
        self.limits, self.profile, self.calls, self.history = Limits(10, 2048), Profile(), 0, []
        self._fit, self.seconds = fit, 0.0

    def fit(self, problem, seconds, **_):
        for earlier in problem.delivery.earlier:
            self.fit(earlier, seconds)
        self.calls += 1
        self.history.append(problem.plain)
        return self._fit(problem)

    def stop(self):
        self.history = []
