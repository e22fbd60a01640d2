"""A stand-in for the child process, so that the steps of a check can be tested without one."""

import base64
import json
import pickle
from unittest import mock

import hingecheck
from hingecheck.solvers.process import Account, Limits, Profile
from hingecheck.worker.__main__ import Worker


class InProcess:
    def __init__(self, fit):
        self.limits, self.profile, self.calls, self.history = Limits(10, 2048), Profile(), 0, []
        self._fit, self.seconds, self.account = fit, 0.0, Account("svm.py")

    def fit(self, problem, seconds, **_):
        for earlier in problem.delivery.earlier:
            self.fit(earlier, seconds)
        self.calls += 1
        self.history.append(problem.plain)
        return self._fit(problem)

    def stop(self):
        self.history = []

    restart = stop

    def open_account(self):
        self.calls = 0


class _Hosted:
    """The worker itself, reached through JSON as the real child is."""

    def __init__(self, *_):
        self.seconds, self._worker, self._next = 0.0, None, None

    def send(self, message, *_):
        message = json.loads(json.dumps(message))
        if self._worker:
            self._next = self._worker.answer(message)
        else:
            *_, setup = pickle.loads(base64.b64decode(message["opening"]))
            self._worker = Worker(setup, None, None)
            self._next = self._worker.greeting

    def receive(self, _):
        return json.loads(json.dumps(self._next))

    def output(self):
        return ""

    def close(self):
        pass


def check_here(solver, **options):
    """`hingecheck.check` on an object, with no process and so with no limits."""
    with mock.patch("hingecheck.solvers.process.Child", _Hosted):
        return hingecheck.check(solver, **options)
