"""What a process left behind, and which of its programs each part belongs to."""

import json
import re
from pathlib import Path

ENDED = re.compile(r"\nbatch: status (\d+), (\d+) bytes\n")
FAILURES = ["droppedKernelRecords", "kernelCheckFailures"]


def parse(data):
    return [json.loads(line) for line in data.decode(errors="replace").splitlines() if re.match(r"\{.*\}$", line)]


def is_in(frame, program):
    return Path(frame.get("file") or "").name == program.source.name


class Outcome:
    def __init__(self, status, output, records):
        self.status = status
        self.output = output
        self.records = records

    def of(self, kind):
        return [record for record in self.records if record["type"] == kind]

    @property
    def reports(self):
        return [record["report"] for record in self.of("report")]

    @property
    def notes(self):
        return [record["text"] for record in self.of("note")]

    @property
    def gaps(self):
        """Why the agent would call the run incomplete, though it ended well."""
        counted = [
            f"{name} {end['counters'][name]}"
            for end in self.of("end")
            for name in FAILURES
            if end["counters"].get(name)
        ]
        return [gap["message"] for gap in self.of("gap")] + counted


def read_records(folder):
    return b"".join(file.read_bytes() for file in sorted(folder.glob("*.jsonl")))


def reached_its_end(records):
    kinds = [record["type"] for record in records]
    return 0 < kinds.count("start") == kinds.count("end")


def split_batch(programs, output, data):
    """The outcome of each program that came to its end, and what belongs to none. Warnings come as the process ends."""
    outcomes, printed, recorded = [], 0, 0
    for ended in ENDED.finditer(output):
        outcomes.append(Outcome(int(ended[1]), output[printed : ended.start()], parse(data[recorded : int(ended[2])])))
        printed, recorded = ended.end(), int(ended[2])
    rest = Outcome(0, output[printed:], [])
    for record in parse(data[recorded:]):
        frames = [frame for stack in record.get("report", {}).get("stacks", []) for frame in stack["frames"]]
        owners = (outcome for program, outcome in zip(programs, outcomes) if any(is_in(f, program) for f in frames))
        next(owners, rest).records.append(record)
    return outcomes, rest
