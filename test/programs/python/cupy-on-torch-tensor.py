# CuPy works on PyTorch's tensor, in the default stream, and knows nothing of PyTorch's current one.
# EXPECT: host-race
import cupy as cp
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x = torch.zeros(COUNT, device="cuda")
view = cp.asarray(x)
torch.cuda.synchronize()

with torch.cuda.stream(side):
    x.add_(1)  # RACE
    if FIXED:
        torch.cuda.default_stream().wait_stream(side)
    cp.multiply(view, 2, out=view)  # RACE
torch.cuda.synchronize()
expect(x, 2)
