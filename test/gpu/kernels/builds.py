"""Builds the programs side by side. Each method returns a future of a file, which is built once."""

import hashlib
import os
import re
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from commands import run
from labels import PROGRAMS, ROOT

HERE = Path(__file__).resolve().parent
ARCH = os.environ.get("CUSAN_ARCH", "sm_90")


class BuildError(Exception):
    pass


def checked(command):
    status, output = run(command, 600)
    if status != 0:
        errors = [line for line in output.splitlines() if re.search("error|fatal|undefined", line)]
        raise BuildError(" ".join((errors or output.splitlines()[-1:] or [f"status {status}"])[:2]))
    return output


def text_with_headers(source):
    text = source.read_text()
    names = re.findall(r'^#include "(.*)"', text, re.MULTILINE)
    headers = [next(path for path in (source.parent / name, PROGRAMS / name) if path.exists()) for name in names]
    return text + "".join(map(text_with_headers, headers))


class Builds:
    def __init__(self, folder, jobs):
        self.folder = folder
        self.jobs = jobs
        self.compilers = ThreadPoolExecutor(jobs)
        # A link waits for its objects, and must not keep a compiler idle meanwhile.
        self.others = ThreadPoolExecutor(1000)
        self.futures = {}
        self.lock = threading.Lock()

    def once(self, name, work, pool):
        with self.lock:
            if name not in self.futures:
                self.futures[name] = pool.submit(work)
            return self.futures[name]

    def file(self, name, key, command):
        """Kept between runs for as long as `key` holds. `command` gives the words that make it, but for `-o`."""
        path = self.folder / f"{hashlib.sha1(key.encode()).hexdigest()[:12]}-{name}"

        def build():
            if not path.exists():
                partial = path.with_name(f"partial-{path.name}")
                checked([*command(), "-o", partial])
                partial.rename(path)
            return path

        return self.once(path, build, self.compilers if name.endswith(".o") else self.others)

    def preloaded(self, target, cuda, ready):
        """The folder with libCusan.so (`runtime`) or libCusanObserver.so (`observer`)."""
        if ready:
            future = Future()
            future.set_result(ready)
            return future
        out = self.folder / target
        sanitizer = os.environ.get("CUSAN_SANITIZER_HOME", cuda / "compute-sanitizer")
        make = ["make", "-s", "-f", ROOT / "native" / "preload.mk", f"-j{self.jobs}", f"OUT={out}", f"CUDA_HOME={cuda}"]

        def build():
            checked([*make, f"SANITIZER_HOME={sanitizer}", target])
            return out

        return self.once(target, build, self.others)


class Compiler:
    """A program is compiled once. It is linked as a library for batches, or as an executable to run alone."""

    def __init__(self, builds, identity):
        self.builds = builds
        self.identity = identity

    def key(self, program):
        return self.identity + "".join(text_with_headers(unit) for unit in [program.source, *program.units])

    def objects(self, program):
        return [
            self.builds.file(f"{program.name}.{at}.o", self.key(program), lambda unit=unit: self.compile(program, unit))
            for at, unit in enumerate([program.source, *program.units])
        ]

    def linked(self, program, as_library):
        objects = self.objects(program)

        def command():
            return [*self.link(program), *["-shared"] * as_library, *(future.result() for future in objects)]

        return self.builds.file(program.name + ".so" * as_library, self.key(program), command)

    def batch_host(self):
        source = HERE / "batch.cpp"
        return self.builds.file("batch", self.identity + source.read_text(), lambda: [*self.host, source, "-ldl"])


class Rebuilt(Compiler):
    def __init__(self, builds, prefix):
        files = sorted(path for path in prefix.rglob("*") if path.is_file())
        if not files:
            raise SystemExit(f"CuSan is not built in {prefix}. Build it with CMake, or name it with --prefix.")
        super().__init__(builds, ARCH + hashlib.sha1(b"".join(path.read_bytes() for path in files)).hexdigest())
        self.host = [prefix / "bin" / "cusan-clang++", f"--cuda-gpu-arch={ARCH}", "-O1", "--cusan-kernels"]

    def compile(self, program, unit):
        return [*self.host, "-fPIC", "-I", PROGRAMS, "-c", "-x", "cuda", unit, *program.label("FLAGS")]

    def link(self, program):
        return [*self.host, *program.label("FLAGS")]


class Nvcc(Compiler):
    def __init__(self, builds, cuda, with_lines):
        self.nvcc = cuda / "bin" / "nvcc"
        self.flags = ["-lineinfo"] * with_lines + ["-Xcompiler", "-fPIC,-g1", "-I", PROGRAMS]
        release = re.search(r"release \S+", checked([self.nvcc, "--version"]))[0]
        super().__init__(builds, ARCH + release + "bare" * (not with_lines))
        self.host = ["g++", "-std=c++17", "-O1"]

    def link(self, program):
        flags = program.label("FLAGS")
        arch = next((flag.split("=")[1] for flag in flags if flag.startswith("--offload-arch=")), ARCH)[3:]
        return [self.nvcc, f"-gencode=arch=compute_{arch},code=[sm_{arch},compute_{arch}]"] + (
            ["-rdc=true"] if "-fgpu-rdc" in flags else []
        )

    def compile(self, program, unit):
        return [*self.link(program), *self.flags, "-c", "-x", "cu", unit]
