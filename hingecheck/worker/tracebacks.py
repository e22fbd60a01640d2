"""An exception as the solver's author should see it: their frames, and none of ours."""

import traceback
from pathlib import Path

_OURS = (str(Path(__file__).parent), "<frozen ")


def describe(error: BaseException) -> str:
    return traceback.format_exception_only(error)[-1].strip()[:500]


def missing_module(error: BaseException | None) -> str:
    """The module that is not installed, if that is what the error comes from."""
    if error is None or isinstance(error, ModuleNotFoundError):
        return getattr(error, "name", "") or ""
    return getattr(error, "missing_module", "") or missing_module(error.__cause__)


def own_traceback(error: BaseException) -> str:
    summary = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = summary
    while link:
        link.stack[:] = [frame for frame in link.stack if not frame.filename.startswith(_OURS)]
        link = link.__cause__ or link.__context__
    text = "".join(summary.format()).rstrip()
    return text if len(text) < 4000 else f"{text[:2000]}\n…\n{text[-2000:]}"
