# An event stands for the work before its record, and not for what is queued later.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
ready = torch.cuda.Event()
x = torch.zeros(COUNT, device="cuda")
torch.cuda.synchronize()

with torch.cuda.stream(side):
    ready.record()
    x.add_(1)  # RACE
    if FIXED:
        ready.record()
ready.wait()
y = x * 2  # RACE
torch.cuda.synchronize()
expect(y, 2)
