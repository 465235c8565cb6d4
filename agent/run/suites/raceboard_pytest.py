"""Tells Raceboard's agent which tests pytest runs, and runs only those that the agent asks for."""

from __future__ import annotations

import ast
import json
import os
import re
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pytest

FOLDER = os.environ.get("RACEBOARD_PYTEST", "")
# Set by the outermost session, so that one which a test starts is left alone.
TAKEN = "RACEBOARD_PYTEST_TAKEN"
# How UBSan and the other sanitizers that let a program go on begin their reports.
REPORT = re.compile(r": runtime error: |(?:ERROR|WARNING): \w+Sanitizer")
ASSERT = "] Assertion `"
# A folder with more entries than this is not searched for tests: it stands for any that it may hold.
MOST_ENTRIES = 500


def from_agent(name: str) -> Any:
    path = Path(FOLDER, f"{name}.json")
    return json.loads(path.read_bytes()) if path.exists() else None


def defined_in(node: ast.AST, name: str) -> Iterator[str]:
    """What the source calls tests, also under a condition that keeps pytest from seeing them."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            if child.name.startswith("test"):
                yield f"{name}::{child.name}"
        elif isinstance(child, ast.ClassDef):
            # It may inherit its tests.
            if "Test" in child.name:
                yield f"{name}::{child.name}"
            yield from defined_in(child, f"{name}::{child.name}")
        elif not isinstance(child, ast.expr):
            yield from defined_in(child, name)


def on_disk(config: Any, items: list[Any]) -> Iterator[str]:
    """The tests that the files hold, since options, settings and hooks have many ways to hide one from pytest."""
    root = Path(getattr(config, "rootpath", None) or config.rootdir)
    files = {Path(path) for path in {getattr(item, "path", None) or item.fspath for item in items}}
    folders = {root, *(folder for file in files for folder in file.parents)}
    patterns = ["test_*.py", "*_test.py", *config.getini("python_files")]

    def name_of(path: Path) -> str:
        return str(config.cwd_relative_nodeid(os.path.relpath(path, root)))

    def under(path: Path) -> Iterator[str]:
        try:
            if path in files and path.suffix == ".py":
                yield from defined_in(ast.parse(path.read_bytes()), name_of(path))
            elif path in folders:
                for child in path.iterdir():
                    if child in folders or not child.name.startswith("."):
                        yield from under(child)
            elif len(inside := [path, *islice(path.rglob("*"), MOST_ENTRIES)]) > MOST_ENTRIES:
                yield name_of(path)
            else:
                yield from (name_of(each) for each in inside if each.suffix == ".py" and any(map(each.match, patterns)))
        except (OSError, SyntaxError, ValueError):
            yield name_of(path)

    words = {str(word) for word in config.getoption("file_or_dir") or []}
    is_in_command = words <= set(from_agent("command")) and all(os.path.exists(w.split("::")[0]) for w in words)
    for path in [Path(os.path.abspath(word)) for word in words] if words and is_in_command else [root]:
        yield from under(path)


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
        collected = list(items)
        yield
        self.names = {item.nodeid: names.get(id(item), item.nodeid) for item in items}
        chosen = from_agent("selection")
        if chosen is not None:
            wanted = set(chosen["tests"])
            items[:] = [item for item in items if self.names[item.nodeid] in wanted]
        if self.config.option.collectonly:
            return
        self.tell(plan=[self.names[item.nodeid] for item in items])
        # xdist's workers all collect the same.
        if chosen is None and getattr(self.config, "workerinput", {}).get("workerid", "gw0") == "gw0":
            deselected = set(names.values()) - set(self.names.values())
            self.tell(others=[*deselected, *on_disk(self.config, collected)])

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
        chosen = from_agent("selection")
        if chosen is not None and chosen["keepsResults"]:
            config.option.xmlpath = None
        if chosen is not None and len(chosen["tests"]) <= 1 and getattr(config.option, "numprocesses", None):
            config.option.numprocesses = 0
    yield
    os.environ[TAKEN] = depth
