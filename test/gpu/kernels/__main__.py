"""Builds, runs and judges the programs with races inside kernels, on a node with a GPU. It needs no Node.js.

groups:
  exact, auto, sample   test/programs/kernels, rebuilt with CuSan's clang, in that mode
  nvcc                  the same programs, built by nvcc and checked in exact mode with no rebuild
  bare                  their fixed variants, likewise, but built without -lineinfo
  triton                test/programs/python/kernels, checked in the same way
  racecheck             the nvcc builds under compute-sanitizer, for its score

It prints a line for each case that is not right. There `r@12` is a read at line 12, and `?` marks a warning.
"""

import argparse
import os
import re
import sys
from pathlib import Path

import commands
from builds import Builds, Nvcc, Rebuilt, checked
from groups import Group, run_all
from labels import ROOT, programs_in

MODES = ["exact", "auto", "sample"]


def read_options():
    parser = argparse.ArgumentParser("kernels", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument

    def folder(name):
        return Path(name).resolve()

    add("results", type=folder, help="a new folder for each process's records and output")
    add("groups", nargs="+", choices=[*MODES, "nvcc", "bare", "triton", "racecheck"], metavar="group")
    add("--programs", default=os.environ.get("CUSAN_PROGRAMS", ""), help="a regular expression of their paths")
    add("--repeat", type=int, default=int(os.environ.get("CUSAN_REPEAT", 1)), help="how often each runs")
    add("--once", action="append", default=[], metavar="GROUP", help="a group that is not repeated")
    add("--limit", type=float, default=3600, help="seconds for everything; what has not run by then is counted")
    add("--timeout", type=int, default=10, help="seconds for one program, and four times as many in Python")
    add("--batch", type=int, default=20, help="programs that share a process")
    add("--again", type=int, default=4, help="wrong cases of a group that run again in a process of their own")
    add("--jobs", type=int, default=os.cpu_count(), help="compilers at once")
    add("--build", type=folder, default=ROOT / "build" / "kernels", help="where builds are kept")
    add("--prefix", type=folder, default=ROOT / "build" / "cusan" / "stage", help="CuSan's installation")
    add("--libraries", type=folder, help="a folder with libCusan.so and libCusanObserver.so, in place of building them")
    add("--compile-only", action="store_true", help="compile the programs, which needs no GPU")
    return parser.parse_intermixed_args()


def find_cuda():
    if "CUDA_HOME" in os.environ:
        return Path(os.environ["CUDA_HOME"])
    return Path(re.search(r"TOP=(.*)", checked(["nvcc", "--dryrun", "-x", "cu", "-E", os.devnull]))[1]).resolve()


def make_group(name, builds, cuda, options):
    if name == "triton":
        programs, compiler = programs_in("python/kernels", "*.py", options.programs), None
    else:
        programs = programs_in("kernels", "*.cu", options.programs)
        compiler = Rebuilt(builds, options.prefix) if name in MODES else Nvcc(builds, cuda, name != "bare")
    if name == "racecheck" or options.compile_only:
        racecheck = [cuda / "bin" / "compute-sanitizer", "--tool=racecheck", "--print-limit=0"]
        return Group(name, programs, compiler, lambda: racecheck, options)
    observer = builds.preloaded("observer", cuda, options.libraries)
    runtime = name not in MODES and builds.preloaded("runtime", cuda, options.libraries)

    def launcher():
        words = ["env", f"CUSAN_OBSERVER={os.environ.get('CUSAN_OBSERVER', observer.result() / 'libCusanObserver.so')}"]
        if runtime:
            return [*words, "CUSAN_KERNELS=exact", f"LD_PRELOAD={runtime.result() / 'libCusan.so'}"]
        return [*words, f"CUSAN_KERNELS={name}"]

    return Group(name, programs, compiler, launcher, options)


def main():
    options = read_options()
    commands.limit = options.limit
    options.build.mkdir(parents=True, exist_ok=True)
    builds, cuda = Builds(options.build, options.jobs), find_cuda()
    groups = [make_group(name, builds, cuda, options) for name in options.groups]
    if not any(group.programs for group in groups):
        return print(f"No program of these groups matches {options.programs!r}.")
    if options.compile_only:
        objects = [it for group in groups if group.compiler for p in group.programs for it in group.compiler.objects(p)]
        errors = [str(future.exception()) for future in objects if future.exception()]
        sys.exit("\n".join(errors) or 0)
    options.results.mkdir(parents=True)
    run_all({group: 1 if group.name in options.once else options.repeat for group in groups})
    lines = [line for group in groups for line in group.lines()] + [group.total() for group in groups]
    print(*lines, f"in {commands.elapsed():.0f} s", sep="\n")
    verdicts = (
        f"{g.name}-{at} {p.name}.{variant} {': '.join(it)}\n"
        for g in groups
        for (p, variant, at), it in g.verdicts.items()
    )
    (options.results / "verdicts.txt").write_text("".join(verdicts))
    sys.exit(0 if all(group.passed() for group in groups) else 1)


main()
