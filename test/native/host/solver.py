"""Calls a library that the wrappers built, and reads its result too early."""

import ctypes
import sys

solver = ctypes.CDLL(sys.argv[1])
cuda = ctypes.CDLL(sys.argv[2])
data = ctypes.POINTER(ctypes.c_int)()
assert cuda.cudaMallocHost(ctypes.byref(data), ctypes.c_size_t(128)) == 0
solver.startSolver(data)
print("read", data[0] * 0)
