# The host sums a pinned tensor that a copy may still be filling.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

x = torch.ones(COUNT, device="cuda")
host = torch.zeros(COUNT, pin_memory=True)
host.copy_(x, non_blocking=True)  # RACE
if FIXED:
    torch.cuda.current_stream().synchronize()
total = host.sum()  # RACE
torch.cuda.synchronize()
expect(total, COUNT)
