# Two streams walk the rows of a ring towards each other, and meet only in the last step.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
rows = 200 if FIXED else 199
ring = torch.zeros(rows, COUNT, device="cuda")
torch.cuda.synchronize()

for step in range(100):
    with torch.cuda.stream(side):
        ring[step].add_(1)  # RACE
    ring[rows - 1 - step].add_(1)  # RACE
    torch.cuda.synchronize()
expect(ring, 1)
