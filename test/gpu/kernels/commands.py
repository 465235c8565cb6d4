"""Runs commands, none of them past the end of the time that the whole run has."""

import contextlib
import math
import os
import signal
import subprocess
import tempfile
import time

started = time.monotonic()
limit = math.inf


class OutOfTime(Exception):
    pass


def elapsed():
    return time.monotonic() - started


def run(command, seconds, variables=None):
    """The exit status, which is that of SIGALRM if it took too long, and the output."""
    if elapsed() >= limit:
        raise OutOfTime
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            env={**os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = process.wait(min(seconds, limit - elapsed()))
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            if elapsed() >= limit:
                raise OutOfTime from None
            status = -signal.SIGALRM
        output.seek(0)
        return status, output.read()
