# A bf16 matmul, which loads its operands by tensor copies, reads weights that a side stream updates.
# EXPECT: host-race
import torch
from program import FIXED, expect

side = torch.cuda.Stream()
x, weight, y = (torch.ones(1024, 1024, dtype=torch.bfloat16, device="cuda") for _ in range(3))
torch.mm(x, weight, out=y)
torch.cuda.synchronize()

with torch.cuda.stream(side):
    weight.mul_(2)  # RACE
if FIXED:
    torch.cuda.current_stream().wait_stream(side)
torch.mm(x, weight, out=y)  # RACE
torch.cuda.synchronize()
expect(y, 2048)
