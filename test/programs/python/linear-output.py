# The result of a linear layer with a bias, which cuBLASLt computes in a side stream, is used too soon.
# EXPECT: host-race
import torch
from program import FIXED, expect

side = torch.cuda.Stream()
x, weight = (torch.ones(1024, 1024, dtype=torch.bfloat16, device="cuda") for _ in range(2))
bias = torch.full((1024,), 1024, dtype=torch.bfloat16, device="cuda")
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    torch.nn.functional.linear(x, weight, bias)
torch.cuda.synchronize()

with torch.cuda.stream(side):
    y = torch.nn.functional.linear(x, weight, bias)  # RACE
if FIXED:
    torch.cuda.current_stream().wait_stream(side)
z = y * 2  # RACE
torch.cuda.synchronize()
expect(z, 4096)
