"""Kill all that a solver started. Run as a script, it does so once the judge is gone."""

import os
import signal
import sys
from contextlib import suppress

MARK = "HINGECHECK_CHILD"


def reap(leader: int, mark: str) -> None:
    """Kill the leader's group, and what left the group but still has the mark or a parent in it."""
    import psutil

    for _ in range(10):  # a process may fork while its relatives die
        doomed = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(MARK) == mark:
                    doomed.update([process, *process.children(recursive=True)])
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(leader, signal.SIGKILL)
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
        if not doomed:
            return


if __name__ == "__main__":
    sys.stdin.read()  # the judge holds the other end, so this ends however the judge ends
    reap(int(sys.argv[1]), sys.argv[2])
