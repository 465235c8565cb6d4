# The current stream uses what a side stream may still be computing.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x = torch.ones(COUNT, device="cuda")
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    y = x * 2  # RACE
if FIXED:
    torch.cuda.current_stream().wait_stream(side)
z = y + 1  # RACE
torch.cuda.synchronize()
expect(z, 3)
