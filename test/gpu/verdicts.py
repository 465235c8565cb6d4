"""Holds what unmodified.sh left against the labels, on a node with no Node.js, and explains the cases that are wrong.

Usage: verdicts.py RESULTS FOLDER...      VERBOSE=1 also gives each right case a line.
"""

import json
import os
import re
import sys
from collections import Counter
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
LAUNCHES = ["observed", "reused", "proved", "unchecked"]
EXPLAINED = 12


class Case:
    def __init__(self, group, folder):
        self.name = str(folder.relative_to(group))
        self.status, self.seconds = map(int, (folder / "status").read_text().split())
        self.output = (folder / "output").read_text(errors="replace")
        lines = [line for file in folder.glob("*.jsonl") for line in file.read_text(errors="replace").splitlines()]
        self.records = [json.loads(line) for line in lines if line.endswith("}")]
        self.reports = [record["report"] for record in self.of("report")]
        self.counters = sum((Counter(record["counters"]) for record in self.of("end")), Counter())

    def of(self, kind):
        return [record for record in self.records if record["type"] == kind]

    def incomplete(self):
        if self.status != 0:
            yield "timed out" if self.status in (124, 137) else f"status {self.status}: {self.output.strip()[-200:]!r}"
        elif not self.of("start") or len(self.of("start")) != len(self.of("end")):
            yield f"{len(self.of('start'))} processes started and {len(self.of('end'))} ended"
        yield from sorted({f"gap: {gap['message'][:200]}" for gap in self.of("gap")})[:2]


def ends_of(report, source):
    """For each access: what it was, and its innermost line in `source`."""
    for index, access in enumerate(report["accesses"]):
        frames = [frame for stack in report["stacks"] if stack.get("access") == index for frame in stack["frames"]]
        line = next((frame["line"] for frame in frames if (frame["file"] or "").endswith(source.name)), None)
        yield f"{access['direction']} by {access.get('operation', 'host')[:60]}", line


def describe(case, source):
    pairs = [" / ".join(f"{what} @{line}" for what, line in ends_of(report, source)) for report in case.reports]
    return f"{len(pairs)} reports: " + "; ".join(sorted(set(pairs))[:2])


def faults_of(case, group):
    name, variant = case.name.rsplit(".", 1)
    source = PROGRAMS / f"{name}.{'py' if name.startswith('python/') else 'cu'}"
    text = source.read_text()
    marked = {number for number, line in enumerate(text.splitlines(), 1) if re.search(r"(//|#) RACE$", line)}
    kinds = re.search(r"EXPECT: (.*)", text)[1].split()
    lines = {line for report in case.reports for _, line in ends_of(report, source)} - {None}
    yield from case.incomplete()
    if variant == "fixed":
        if case.reports:
            yield f"FALSE ALARM, {describe(case, source)}"
    elif not lines <= marked or (lines != marked and "// HOST: " not in text):
        yield f"wanted lines {sorted(marked)}, {describe(case, source)}"
    elif any(report["kind"] not in kinds for report in case.reports):
        yield f"wanted {kinds}, not {sorted({report['kind'] for report in case.reports})}"
    if group.name.startswith("correct"):
        plain = Case(group, group / "plain" / case.name)
        sums = [re.findall(r"^checksum .*", run.output, re.MULTILINE) for run in (plain, case)]
        if not sums[0]:
            yield f"the plain run failed: {plain.output.strip()[-300:]!r}"
        elif sums[0] != sums[1]:
            yield f"plain {sums[0]}, checked {sums[1]}"
        if case.counters["uncheckedLaunches"]:
            yield "unchecked launches"


def line_of(case, verdict):
    launches = "/".join(str(case.counters[f"{way}Launches"]) for way in LAUNCHES)
    return f"{case.name} {case.seconds}s {launches} {verdict}"


def judge(group, cases):
    wrong = []
    for case in cases:
        is_bench = group.name == "bench"
        faults = list(bench_faults_of(case) if is_bench else faults_of(case, group))
        if faults:
            wrong.append(case.name)
        if faults and len(wrong) <= int(os.environ.get("EXPLAINED", EXPLAINED)):
            print("WRONG", line_of(case, " | ".join(faults)))
        elif not faults and (os.environ.get("VERBOSE") or group.name.startswith(("correct", "bench"))):
            print("right", line_of(case, ""))
    print(f"== {group.name}: {len(cases) - len(wrong)} of {len(cases)} right ({'/'.join(LAUNCHES)})", *wrong)
    return not wrong


def bench_faults_of(case):
    if ".preloaded" in case.name:
        yield from case.incomplete()
    if case.reports:
        yield f"FALSE ALARM, {describe(case, Path('transformer.py'))}"


def score_torch_sanitizer(group, cases):
    found = [case.name for case in cases if "CSAN detected a possible data race" in case.output]
    for variant in ("racy", "fixed"):
        names = [name for name in found if name.endswith(variant)]
        print(f"== {group.name}: {len(names)} of {sum(c.name.endswith(variant) for c in cases)} {variant}", *names)
    for case in cases:
        if case.status != 0 and case.name not in found:
            print("failed", case.name, repr(case.output.strip()[-200:]))
    return True


def main(results, *folders):
    verdicts = []
    for group in (Path(results, folder) for folder in folders):
        cases = [Case(group, status.parent) for status in sorted(group.rglob("status"))]
        cases = [case for case in cases if not case.name.startswith("plain/")]
        if cases:
            verdicts.append((score_torch_sanitizer if group.name.startswith("torch") else judge)(group, cases))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
