# NumPy reads pinned memory that CuPy was told not to wait for.
# EXPECT: host-race
import cupy as cp
import cupyx
from program import COUNT, FIXED, expect

stream = cp.cuda.Stream(non_blocking=True)
x = cp.ones(COUNT, dtype=cp.float32)
host = cupyx.zeros_pinned(COUNT, dtype=cp.float32)
cp.cuda.Device().synchronize()

x.get(stream=stream, out=host, blocking=FIXED)  # RACE
total = host.sum()  # RACE
cp.cuda.Device().synchronize()
expect(total, COUNT)
