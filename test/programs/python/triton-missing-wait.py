# A Triton kernel in a side stream writes what PyTorch reads.
# EXPECT: host-race
import torch
import triton_ops
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x, y = (torch.ones(COUNT, device="cuda") for _ in range(2))
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    triton_ops.scale(x, y, 2.0, COUNT)  # RACE
if FIXED:
    torch.cuda.current_stream().wait_stream(side)
z = y + x  # RACE
torch.cuda.synchronize()
expect(z, 3)
