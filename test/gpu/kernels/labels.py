"""The programs with races inside kernels, and their labels. test/programs/README.md explains those."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PROGRAMS = ROOT / "test" / "programs"

# What changes its whole process, or is about how the process ends.
OWN_PROCESS = re.compile(r"cudaDeviceReset|cudaDeviceSetLimit|// (LAUNCHER|NOTE|WITH): |int main\(\) \{ [^\n]* \}")


class Program:
    def __init__(self, source):
        self.source = source
        self.name = source.stem
        self.text = source.read_text()
        self.kinds = self.label("EXPECT")
        self.lines = {at for at, line in enumerate(self.text.splitlines(), 1) if re.search(r"(//|#) RACE$", line)}
        self.variants = ["racy", "fixed"] if self.lines else ["fixed"]
        self.units = [source.with_name(name) for name in self.label("WITH")]
        self.needs_own_process = bool(OWN_PROCESS.search(self.text))
        if not self.kinds or (self.kinds == ["none"]) == bool(self.lines):
            raise SystemExit(f'{source} needs "EXPECT: KIND" with "RACE" lines, or "EXPECT: none" with none')

    def label(self, key):
        return " ".join(re.findall(rf"^(?://|#) {key}: (.*)", self.text, re.MULTILINE)).split()


def programs_in(folder, pattern, chosen):
    """Those that take longest to compile come first."""
    sources = [
        source for source in sorted((PROGRAMS / folder).glob(pattern)) if re.search(chosen, f"{folder}/{source.name}")
    ]
    programs = [Program(source) for source in sources if " EXPECT: " in source.read_text()]
    return sorted(programs, key=lambda program: ("<cub/" not in program.text, "#include <" not in program.text))
