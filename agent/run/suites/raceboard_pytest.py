"""Tells Raceboard's agent which tests pytest runs, and runs only those that the agent asks for."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Generator
from typing import Any

import pytest

FOLDER = os.environ.get("RACEBOARD_PYTEST", "")
# Set by the outermost session, so that one which a test starts is left alone.
TAKEN = "RACEBOARD_PYTEST_TAKEN"
# How UBSan and the other sanitizers that let a program go on begin their reports.
REPORT = re.compile(r": runtime error: |(?:ERROR|WARNING): \w+Sanitizer")
ASSERT = "] Assertion `"


def selection() -> dict[str, Any] | None:
    path = os.path.join(FOLDER, "selection.json")
    if not os.path.exists(path):
        return None
    with open(path, encoding="utf-8") as file:
        return dict(json.load(file))


def keep_last_words() -> None:
    """AddressSanitizer ends the process, and what pytest has captured goes with it. So it gets the real stream."""
    if "asan" not in os.environ.get("LD_PRELOAD", "") or "log_path" in os.environ.get("ASAN_OPTIONS", ""):
        return
    import ctypes

    report_to = getattr(ctypes.CDLL(None), "__sanitizer_set_report_fd", None)
    if report_to is not None:
        stream = ctypes.c_void_p(os.dup(2))
        report_to(stream)
        # A child would otherwise open a file of its own.
        os.register_at_fork(after_in_child=lambda: report_to(stream))


class Follower:
    def __init__(self, config: Any) -> None:
        self.config = config
        self.outcome = "passed"
        # Opened once, since a test may replace the file system. Each line is one write, so workers can share it.
        self.events = open(os.path.join(FOLDER, "events"), "ab", buffering=0)
        self.worker = str(os.getpid())
        self.names: dict[str, str] = {}

    def tell(self, **event: object) -> None:
        self.events.write(json.dumps({"worker": self.worker, **event}).encode() + b"\n")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Generator[None, None, None]:
        # xdist adds a group to a test's id, and pytest would not find the test by that.
        names = {id(item): self.config.cwd_relative_nodeid(item.nodeid) for item in items}
        yield
        self.names = {item.nodeid: names.get(id(item), item.nodeid) for item in items}
        chosen = selection()
        if chosen is not None:
            wanted = set(chosen["tests"])
            items[:] = [item for item in items if self.names[item.nodeid] in wanted]
        if not self.config.option.collectonly:
            self.tell(plan=[self.names[item.nodeid] for item in items])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, None, None]:
        test = self.names.get(item.nodeid, item.nodeid)
        self.outcome = "passed"
        self.tell(test=test)
        result: Any = yield
        if result.excinfo is None:
            self.tell(test=test, outcome=self.outcome)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self.outcome = "failed"
        elif report.skipped and self.outcome == "passed":
            self.outcome = "skipped"
        # pytest drops what a test printed unless it failed. xdist's controller, which has no names, hears of it too.
        is_shown = self.outcome == "failed" and self.shows_output()
        is_dropped = report.when == "teardown" and not is_shown and report.nodeid in self.names
        # A test that passes may have been looking for its assert.
        if is_dropped and (
            REPORT.search(report.capstderr) or (self.outcome == "failed" and ASSERT in report.capstderr)
        ):
            os.write(2, b"\n" + report.capstderr.encode(errors="replace"))

    def shows_output(self) -> bool:
        style, shown = (self.config.getoption(name, "no") for name in ("tbstyle", "showcapture"))
        return style not in ("no", "line") and shown in ("all", "stderr")

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.tell(group=self.config.cwd_relative_nodeid(report.nodeid or "."), outcome=report.outcome)

    def pytest_unconfigure(self) -> None:
        self.events.close()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Generator[None, None, None]:
    is_worker = hasattr(config, "workerinput")
    depth = os.environ.get(TAKEN, "")
    if not os.path.isdir(FOLDER) or depth != ("session" if is_worker else ""):
        yield
        return
    os.environ[TAKEN] = "worker" if is_worker else "session"
    keep_last_words()
    follower = Follower(config)
    config.pluginmanager.register(follower)
    if not is_worker:
        follower.tell(choosers=[str(word) for word in config.getoption("file_or_dir") or []])
        chosen = selection()
        if chosen is not None and chosen["keepsResults"]:
            config.option.xmlpath = None
        if chosen is not None and len(chosen["tests"]) <= 1 and getattr(config.option, "numprocesses", None):
            config.option.numprocesses = 0
    yield
    os.environ[TAKEN] = depth
