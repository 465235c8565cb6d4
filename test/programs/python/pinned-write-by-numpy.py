# NumPy prepares the next step's input in the buffer that this step's copy reads.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

uploaded = torch.cuda.Event()
host = torch.zeros(COUNT, pin_memory=True)
view = host.numpy()
x, total = (torch.zeros(COUNT, device="cuda") for _ in range(2))

for step in range(4):
    if FIXED:
        uploaded.synchronize()
    view[:] = step  # RACE
    x.copy_(host, non_blocking=True)  # RACE
    uploaded.record()
    total.add_(x)
torch.cuda.synchronize()
expect(total, 6)
