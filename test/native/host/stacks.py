"""Each line of output is a stack that the library printed, and the next is what Python says that it is."""

import ctypes
import os
import sys
import threading

library = ctypes.CDLL(sys.argv[1])  # Its calls release the GIL.
library.stackHere.restype = ctypes.c_void_p


def expect(frame):
    while frame:
        print(f"{frame.f_code.co_name} {os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}|", end="")
        frame = frame.f_back
    print(flush=True)


def check():
    library.printScript(), expect(sys._getframe())


def generator():
    yield check()


class Größe:
    def __init__(self):
        [check() for _ in range(1)]

    def 計算(self):
        sorted(
            [1],
            key=lambda _: check(),
        )


check()
next(generator())
Größe().計算()
thread = threading.Thread(target=check)
thread.start()
thread.join()

# Each code object is freed before the next is made, mostly at the same address.
for n in range(40):
    exec(compile("\n" * (n * 37 % 400) + "check()", f"made{n % 3}😀.py", "exec"))

engine = {"library": library, "expect": expect, "sys": sys}
source = "def _engine_run_backward(): library.printOnThread(b'pt_autograd_0'), expect(sys._getframe())"
exec(compile(source, "/lib/torch/autograd/graph.py", "exec"), engine)
engine["_engine_run_backward"]()
engine["_engine_run_backward"]()

library.printOnOpenMpThread(), expect(sys._getframe())

# The interpreter rewrites a hot loop, which stays one place.
print(len({library.stackHere() for _ in range(3000)}), flush=True)
print(1, flush=True)
