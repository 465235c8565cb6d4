# Two streams multiply by one weight into rows of one result. They may share the weight, but no row.
# EXPECT: host-race
import torch
from program import FIXED, expect

first, second = (torch.cuda.Stream() for _ in range(2))
x, weight, y = (torch.ones(1024, 1024, dtype=torch.bfloat16, device="cuda") for _ in range(3))
for stream in (first, second):
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.mm(x[:512], weight, out=y[:512])
torch.cuda.synchronize()

start = 512 if FIXED else 504
with torch.cuda.stream(first):
    torch.mm(x[:512], weight, out=y[:512])  # RACE
with torch.cuda.stream(second):
    torch.mm(x[512:], weight, out=y[start : start + 512])  # RACE
torch.cuda.synchronize()
expect(y, 1024)
