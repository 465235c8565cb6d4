# The host may write next to the bytes that a copy reads, on the same page, but not into them.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

host = torch.ones(COUNT).pin_memory()
view = host.numpy()
x = host[:100].to("cuda", non_blocking=True)  # RACE
view[101] = 2
view[100 if FIXED else 99] = 2  # RACE
torch.cuda.synchronize()
expect(x, 1)
