# Two launches of a Triton kernel share a tensor. The mask, not the grid, says where the first one ends.
# EXPECT: host-race
import torch
import triton_ops
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x, y = (torch.ones(COUNT, device="cuda") for _ in range(2))
torch.cuda.synchronize()

with torch.cuda.stream(side):
    triton_ops.scale(x, y, 2.0, 5000 if FIXED else 5001)  # RACE
triton_ops.scale(x, y[5000:], 2.0, COUNT - 5000)  # RACE
torch.cuda.synchronize()
expect(y, 2)
