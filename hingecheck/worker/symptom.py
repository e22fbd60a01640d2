"""How a call went wrong. A solver's exception is a symptom too, under the name of its class."""

from enum import StrEnum


class Symptom(StrEnum):
    # The process is dead.
    TIMEOUT = "timeout"
    MEMORY = "memory"
    EXIT = "exit"
    GARBAGE = "garbage"
    # It replied, with no answer.
    ERROR = "error"
    SHAPE = "shape"
    UNREADABLE = "unreadable"
    UNLOADABLE = "unloadable"
    UNSUPPORTED = "unsupported"
    VOID_CLASS = "void-class"  # it refused a class of weight 0, as it may
    MISSING = "missing"
    # Its answer breaks a law.
    NOT_FINITE = "not-finite"
    NOT_OPTIMAL = "not-optimal"
    HAS_B = "has-b"
    ALPHA = "alpha"
    CHANGED = "changed"
    SCORES = "scores"
    PREDICTIONS = "predictions"
    WRONG = "wrong"


OVER_A_LIMIT = frozenset({Symptom.TIMEOUT, Symptom.MEMORY})
# A system refuses outright an array that is larger than all of its memory.
TOO_LARGE = frozenset({*OVER_A_LIMIT, MemoryError.__name__})
DEATHS = OVER_A_LIMIT | {Symptom.EXIT, Symptom.GARBAGE}
