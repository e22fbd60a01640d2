"""The result of checking one solver, able to show itself."""

from typing import Any

from hingecheck.reports import data, terminal
from hingecheck.reports.findings import Findings


class Report(Findings):
    def to_dict(self) -> dict[str, Any]:
        """What `check --json` writes."""
        return data.as_dict(self)

    def to_html(self) -> str:
        """What `check --html` writes: one self-contained page."""
        from hingecheck.reports import page

        return page.whole(self)

    def __repr__(self) -> str:
        return terminal.report(self).plain

    def _repr_html_(self) -> str:
        from hingecheck.reports import page

        return page.fragment(self)
