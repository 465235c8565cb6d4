"""Uses pinned memory from Python through the CUDA runtime. The second argument says what it does while a copy runs."""

import ctypes
import faulthandler
import os
import signal
import subprocess
import sys
from ctypes import byref, c_size_t, c_void_p

cuda = ctypes.CDLL(sys.argv[1])
deed = sys.argv[2]
SIZE, DEVICE_TO_HOST = c_size_t(64), 2

host, device = c_void_p(), c_void_p()
assert cuda.cudaMallocHost(byref(host), c_size_t(4096)) == cuda.cudaMalloc(byref(device), SIZE) == 0
view = memoryview((ctypes.c_char * 4096).from_address(host.value)).cast("B")


def download():
    assert cuda.cudaMemcpyAsync(host, device, SIZE, DEVICE_TO_HOST, None) == 0  # the copy


download()
faulthandler.enable()
view[64:69] = b"near\n"
os.write(1, view[64:69])
subprocess.run(["true"], check=True)
if deed == "wait":
    cuda.cudaDeviceSynchronize()
if deed == "crash":
    ctypes.string_at(1)
first = view[63]  # the read
if deed == "_exit":
    os._exit(0)
if deed == "timed-out":
    os.system(f"kill {os.getpid()}; sleep 1")
if deed == "terminate":
    action = (c_void_p * 32)()
    assert ctypes.CDLL(None).sigaction(signal.SIGTERM, None, action) == 0 and action[0] is None
    os.kill(os.getpid(), signal.SIGTERM)
