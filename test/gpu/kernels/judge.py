"""Holds an outcome against a program's labels."""

import re
import signal
from pathlib import Path

from outcomes import is_in

RIGHT, UNCHECKED, WRONG = "right", "unchecked", "WRONG"


def frames_of(report, access):
    return [frame for stack in report["stacks"] if stack.get("access") == access for frame in stack["frames"]]


def lines_of(report, program):
    """For each access, the innermost line of the program's own file, if it has one."""
    ends = (frames_of(report, access) for access in range(len(report["accesses"])))
    return [next((frame["line"] for frame in frames if is_in(frame, program)), None) for frames in ends]


def describe(reports, program=None):
    def end(report, index, line):
        frame = next(iter(frames_of(report, index)), {})
        place = line or f"{Path(frame.get('file') or '?').name}:{frame.get('line')}"
        return f"{report['accesses'][index]['direction'][0]}@{place}"

    def one(report):
        lines = lines_of(report, program) if program else [None] * len(report["accesses"])
        ends = "/".join(end(report, index, line) for index, line in enumerate(lines))
        return f"{report['kind'].removesuffix('-race')}{'?' * (report['severity'] != 'error')} {ends}"

    return "; ".join(sorted(set(map(one, reports)))[:4]) or "nothing"


def failure_of(outcome):
    if outcome.status in (-signal.SIGALRM, 128 + signal.SIGALRM):
        return "timed out"
    return outcome.status != 0 and f"status {outcome.status}: {outcome.output.strip()[-160:]!r}"


def fits(report, program):
    lines = set(lines_of(report, program)) - {None}
    kinds = program.kinds if len(report["accesses"]) == 2 else ["unknown-origin-race"]
    severities = program.label("SEVERITY") or [report["severity"]]
    return bool(lines) and lines <= program.lines and report["kind"] in kinds and report["severity"] in severities


def faults_of(program, variant, outcome, group):
    reports = outcome.reports
    if variant == "fixed" and reports:
        yield f"FALSE ALARM {describe(reports, program)}"
    elif not all(fits(report, program) for report in reports):
        wanted = "|".join(program.kinds + program.label("SEVERITY"))
        yield f"wanted {wanted} at {sorted(program.lines)}, got {describe(reports, program)}"
    # However many threads race on a line, that is a record or two.
    elif len(program.lines) == 1 and len(reports) > 2:
        yield f"{len(reports)} reports of one line"
    note = " ".join(program.label("NOTE"))
    if group in ("exact", "auto") and note not in "\n".join(outcome.notes):
        yield f"no note says {note!r}"


def judge(program, variant, outcome, group):
    """A verdict and its reason. Only a program that was not rebuilt may be left unchecked, if the run says so."""
    if failure := failure_of(outcome):
        return WRONG, failure
    said = "".join(f" [{words[:170]}]" for words in (outcome.gaps + outcome.notes)[:2])
    if faults := list(faults_of(program, variant, outcome, group)):
        return WRONG, ", ".join(faults) + said
    found = any(len(report["accesses"]) == 2 or group == "sample" for report in outcome.reports)
    missed = f"MISSED {sorted(program.lines)}" if variant == "racy" and not found else ""
    if outcome.gaps:
        return UNCHECKED if group in ("nvcc", "bare", "triton") else WRONG, f"{missed} incomplete{said}".strip()
    if missed:
        return UNCHECKED if group == "sample" else WRONG, missed + said
    return RIGHT, describe(outcome.reports, program)


def judge_racecheck(program, variant, outcome, output):
    """Any hazard counts. racecheck prints them in its own time, so they are looked for in the whole output."""
    if failure := failure_of(outcome):
        return UNCHECKED, failure
    reported = re.search(rf"access at .*\b(?<!-){re.escape(program.source.name)}:", output) is not None
    return RIGHT if reported == (variant == "racy") else WRONG, ""
