# A tensor is freed, and its memory given to another, while a side stream reads it.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x = torch.ones(COUNT, device="cuda")
y = torch.zeros(COUNT, device="cuda")
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    torch.mul(x, 2, out=y)  # RACE
if FIXED:
    x.record_stream(side)
address = x.data_ptr()
del x
successor = torch.full((COUNT,), 7.0, device="cuda")  # RACE
assert FIXED or successor.data_ptr() == address
torch.cuda.synchronize()
expect(y, 2)
