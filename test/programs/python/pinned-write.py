# The host refills a pinned tensor that a copy may still be reading. Reading it is fine.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

uploaded = torch.cuda.Event()
host = torch.ones(COUNT).pin_memory()
x = host.to("cuda", non_blocking=True)  # RACE
uploaded.record()
assert host.sum() == COUNT
if FIXED:
    uploaded.synchronize()
host.fill_(2)  # RACE
torch.cuda.synchronize()
expect(x, 1)
