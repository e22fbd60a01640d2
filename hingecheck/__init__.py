"""hingecheck judges soft-margin SVM solvers. A failure is a proof; a correct solver never fails.

The names in `__all__` are public, with `hingecheck.strategies` and the modules of
`hingecheck.reference`. The rest is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hingecheck.api import (
        Certificate,
        Command,
        HingecheckError,
        Report,
        certify,
        check,
        parametrize_with_claims,
    )
else:
    # pytest imports this package in every run, so nothing heavy loads until a name is used.
    def __getattr__(name):
        if name == "strategies":
            return import_module("hingecheck.strategies")
        if name not in __all__:
            raise AttributeError(f"module 'hingecheck' has no attribute {name!r}")
        from hingecheck import api

        return getattr(api, name)


__all__ = [
    "Certificate",
    "Command",
    "HingecheckError",
    "Report",
    "certify",
    "check",
    "parametrize_with_claims",
]
