"""Errors that come from a name which NumPy once had."""

import re
import traceback

import numpy as np

# NumPy lists most of them itself. These it does not.
_FUNCTIONS = {
    **{name: name for name in ("float", "int", "object", "str", "math")},
    **{"product": "np.prod", "row_stack": "np.vstack", "in1d": "np.isin"},
}
_METHODS = {"itemset": "array[index] = value", "ptp": "np.ptp(array)"}
# NumPy's own errors carry the name only in their words.
_ASKED_OF_NUMPY = re.compile(
    r"`np\.(\w+)` was removed|module 'numpy' has no attribute '(\w+)'"
    r"|cannot import name '(\w+)' from 'numpy'"
)


def removed_from_numpy(error: BaseException) -> str:
    """What became of the name that the error is about, if NumPy has removed it."""
    if not isinstance(error, AttributeError | ImportError | NameError):
        return ""
    asked = _ASKED_OF_NUMPY.match(str(error))
    name = "".join(asked.groups("")) if asked else str(error.name)
    if isinstance(getattr(error, "obj", None), np.ndarray):
        advice = _instead(_METHODS)
    elif asked or _follows_a_star_import(error):
        advice = getattr(np, "__expired_attributes__", {}) | _instead(_FUNCTIONS)
    else:
        return ""
    return f"NumPy 2 no longer has `{name}`. {advice[name]}" if name in advice else ""


def _instead(replacements: dict[str, str]) -> dict[str, str]:
    return {old: f"Use `{new}` instead." for old, new in replacements.items()}


def _follows_a_star_import(error: BaseException) -> bool:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return isinstance(error, NameError) and frames[-1].f_globals.get("ndarray") is np.ndarray
