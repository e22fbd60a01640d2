"""What the releases wrote: e0f6d04, and in `second` 374d2cc. These files are never regenerated."""

import json
from pathlib import Path

HERE = Path(__file__).parent
LINES = (HERE / "reports.jsonl").read_text(encoding="utf-8").splitlines()
RUNS = {run["name"]: run for run in map(json.loads, LINES)}


def require_the_same(name, report, accuracy=None):
    """The same claims fail, for the same cause, on the same witnesses."""

    def verdict(stored):
        failed = [claim for claim in stored["claims"] if claim["outcome"] == "failed"]
        witnesses = [(claim["id"], claim["symptom"], claim["counterexample"]) for claim in failed]
        return stored["passed"], witnesses

    then, now = RUNS[name]["report"], report.to_dict()
    if RUNS[name]["options"].get("accuracy") == accuracy:
        assert verdict(now) == verdict(then)
        assert {cause["id"] for cause in then["diagnoses"]} <= {d.id for d in report.diagnoses}
