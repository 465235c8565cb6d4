# CuPy's pinned pool happens to find an upload finished, which tells the program nothing. Its own poll does.
# EXPECT: host-race
import time

import cupy as cp
import numpy as np
from program import COUNT, FIXED, expect

first, second = (cp.cuda.Stream(non_blocking=True) for _ in range(2))
ones = np.ones(COUNT, np.float32)

with first:
    x = cp.asarray(ones)  # RACE
    uploaded = first.record()
time.sleep(0.05)
while FIXED and not uploaded.done:
    pass
with second:
    y = cp.asarray(ones)
    y += x  # RACE
cp.cuda.Device().synchronize()
expect(y, 2)
