"""Runs the programs of one group in batches, and judges them."""

import itertools
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from builds import HERE, BuildError
from commands import OutOfTime, run
from judge import RIGHT, UNCHECKED, WRONG, describe, failure_of, judge, judge_racecheck
from labels import PROGRAMS
from outcomes import Outcome, parse, reached_its_end, read_records, split_batch

NOT_RUN = "not run"
# CUDA starts one process at a time, and each one's shadow takes a share of the device's memory.
GPU = threading.Semaphore(6)
# `sample` must find nine in ten of these programs' races, and half of all.
SAMPLED = set((HERE / "sampled.txt").read_text().split())


class Group:
    """`compiler` is None for Python. `launcher` gives the words that stand before a program."""

    def __init__(self, name, programs, compiler, launcher, options):
        self.name = name
        self.programs = programs
        self.compiler = compiler
        self.launcher = launcher
        self.options = options
        self.seconds = options.timeout * (1 if compiler else 4)
        self.verdicts = {}
        self.strays = set()
        self.processes = itertools.count(1)
        self.second_looks = itertools.count()

    def batches(self):
        together = [program for program in self.programs if not program.needs_own_process]
        size = self.options.batch if self.compiler else min(self.options.batch, 8)
        batches = [together[at : at + size] for at in range(0, len(together), size)]
        return batches + [[program] for program in self.programs if program.needs_own_process]

    def start(self, pool, round_):
        for batch in self.batches():
            # Compiled in this order, the first batches run while the later ones are built.
            for program in batch if self.compiler else []:
                self.compiler.objects(program)
            for variant in ["fixed"] if self.name == "bare" else ["racy", "fixed"]:
                chosen = [program for program in batch if variant in program.variants]
                for program in chosen:
                    self.verdicts[program, variant, round_] = NOT_RUN, ""
                if chosen:
                    yield pool.submit(self.run_in_time, chosen, variant, round_)

    def run_in_time(self, programs, variant, round_):
        try:
            self.run_batch(self.built(programs, variant, round_), variant, round_)
        except OutOfTime:
            pass
        except BuildError as error:
            self.strays.add(f"cannot build: {error}")

    def built(self, programs, variant, round_):
        if not self.compiler:
            return programs
        built = []
        for program, future in [(program, self.compiler.linked(program, len(programs) > 1)) for program in programs]:
            try:
                future.result()
                built.append(program)
            except BuildError as error:
                self.verdicts[program, variant, round_] = WRONG, f"cannot build: {error}"
        return built

    def launch(self, command, programs, variant, round_):
        folder = self.options.results / f"{self.name}-{round_}" / f"{programs[0].name}.{variant}.{next(self.processes)}"
        variables = {"VARIANT": variant, "CUSAN_RECORDS": str(folder), "PYTHONPATH": str(PROGRAMS / "python")}
        # With one queue in place of eight, CUDA starts sooner.
        if not any(re.search(r"newStream|cudaGraph", program.text) for program in programs):
            variables["CUDA_DEVICE_MAX_CONNECTIONS"] = "1"
        command = [*self.launcher(), *programs[0].label("LAUNCHER"), *command]
        folder.mkdir(parents=True)
        with GPU:
            status, output = run(command, self.seconds * (1 + len(programs)), variables)
        (folder / "output").write_text(f"{' '.join(program.name for program in programs)}\n{output}\nstatus {status}\n")
        return status, output, read_records(folder)

    def verdict_of(self, program, variant, outcome, output):
        if self.name == "racecheck":
            return judge_racecheck(program, variant, outcome, output)
        return judge(program, variant, outcome, self.name)

    def run_alone(self, program, variant, round_):
        command = [self.compiler.linked(program, False).result()] if self.compiler else [sys.executable, program.source]
        status, output, data = self.launch(command, [program], variant, round_)
        outcome = Outcome(status, output, parse(data))
        if status == 0 and self.name != "racecheck" and not reached_its_end(outcome.records):
            return WRONG, "CuSan did not start, or did not reach its end"
        return self.verdict_of(program, variant, outcome, output)

    def run_batch(self, programs, variant, round_):
        if len(programs) < 2:
            for program in programs:
                self.verdicts[program, variant, round_] = self.run_alone(program, variant, round_)
            return
        if self.compiler:
            files = [self.compiler.linked(program, True).result() for program in programs]
            command = [self.compiler.batch_host().result(), self.seconds, *files]
        else:
            command = [sys.executable, HERE / "batch.py", self.seconds, *(program.source for program in programs)]
        status, output, data = self.launch(command, programs, variant, round_)
        outcomes, rest = split_batch(programs, output, data)
        # A failure may break the context for the programs after it, and cost those before it their warnings.
        failed = next((at for at, outcome in enumerate(outcomes) if outcome.status != 0), len(outcomes))
        if failed < len(programs):
            outcome = outcomes[failed] if failed < len(outcomes) else Outcome(status or 1, rest.output, [])
            self.record(programs[failed], variant, round_, self.verdict_of(programs[failed], variant, outcome, output))
            if self.name != "racecheck":
                return self.run_batch(programs[:failed] + programs[failed + 1 :], variant, round_)
            self.run_batch(programs[failed + 1 :], variant, round_)
        elif self.name != "racecheck":
            self.note_strays(
                Outcome(status, rest.output, rest.records), reached_its_end(parse(data)), programs, variant
            )
        for program, outcome in zip(programs, outcomes[:failed]):
            self.record(program, variant, round_, self.verdict_of(program, variant, outcome, output))

    def note_strays(self, rest, ended, programs, variant):
        faults = [
            failure_of(rest),
            not ended and "CuSan did not reach its end",
            rest.reports and describe(rest.reports),
        ]
        for fault in filter(None, faults + rest.gaps[:2]):
            self.strays.add(f"{programs[0].name} to {programs[-1].name}, {variant}, at exit: {fault[:200]}")

    def record(self, program, variant, round_, verdict):
        """The first few that are wrong in a batch run again alone, which tells whether the batch is to blame."""
        self.verdicts[program, variant, round_] = verdict
        if verdict[0] != WRONG or round_ > 1 or self.name == "racecheck" or verdict[1] == "timed out":
            return
        if next(self.second_looks) < self.options.again:
            alone = self.run_alone(program, variant, round_)
            if alone != verdict:
                self.verdicts[program, variant, round_] = WRONG, f"{verdict[1]} (but alone {': '.join(alone)})"

    def lines(self):
        """One for each case that is not right in every round."""
        cases = {}
        for (program, variant, _), verdict in self.verdicts.items():
            cases.setdefault((program.name, variant), []).append(verdict)
        for (name, variant), verdicts in sorted(cases.items()):
            others = [verdict for verdict in verdicts if verdict[0] not in (RIGHT, NOT_RUN)]
            if others and (self.name != "racecheck" or variant == "fixed" or others[0][0] == UNCHECKED):
                share = f" {len(others)}/{len(verdicts)}" * (len(verdicts) > 1)
                yield f"{self.name} {name}.{variant}{share} {min(others)[0]}: {min(others)[1]}"
        yield from (f"{self.name} {WRONG}: {stray}" for stray in sorted(self.strays))

    def count(self, verdict, variant=None):
        return sum(found == verdict and variant in (None, key[1]) for key, (found, _) in self.verdicts.items())

    def total(self):
        def score(variant):
            return f"{self.count(RIGHT, variant)} of {sum(key[1] == variant for key in self.verdicts)} {variant}"

        others = "".join(f", {self.count(it)} {it}" for it in (WRONG, UNCHECKED, NOT_RUN) if self.count(it))
        return f"== {self.name}: right on {score('racy')} and {score('fixed')}{others}"

    def finds_enough(self):
        racy = [(key[0].name, found == RIGHT) for key, (found, _) in self.verdicts.items() if key[1] == "racy"]
        listed = [found for name, found in racy if name in SAMPLED]
        return sum(listed) >= 0.9 * len(listed) and self.count(UNCHECKED) <= self.count(RIGHT, "racy")

    def passed(self):
        """racecheck is only scored. `sample` may miss, as it must where accesses never meet in time."""
        if self.name == "sample" and not self.finds_enough():
            return False
        return not self.strays and not self.count(NOT_RUN) and (self.name == "racecheck" or not self.count(WRONG))


def run_all(rounds):
    """Each group as often as `rounds` says, with all first rounds first."""
    turns = [(group, at) for at in range(1, max(rounds.values()) + 1) for group in rounds if at <= rounds[group]]
    with ThreadPoolExecutor(64) as pool:
        futures = [future for group, at in turns for future in group.start(pool, at)]
    for future in futures:
        future.result()
