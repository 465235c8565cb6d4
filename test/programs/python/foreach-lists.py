# One launch updates many tensors. Two lists alternate in memory, and race only if they share one.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
tensors = [torch.zeros(COUNT, device="cuda") for _ in range(8)]
torch.cuda.synchronize()

with torch.cuda.stream(side):
    torch._foreach_add_(tensors[0::2], 1)  # RACE
torch._foreach_add_(tensors[1::2] + ([] if FIXED else [tensors[4]]), 1)  # RACE
torch.cuda.synchronize()
expect(torch.cat(tensors), 1)
