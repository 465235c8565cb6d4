# Joining a thread waits for its calls, and not for its kernels.
# EXPECT: host-race
import threading

import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x = torch.zeros(COUNT, device="cuda")
torch.cuda.synchronize()


def produce():
    with torch.cuda.stream(side):
        x.add_(1)  # RACE


worker = threading.Thread(target=produce)
worker.start()
worker.join()
if FIXED:
    torch.cuda.current_stream().wait_stream(side)
y = x * 2  # RACE
torch.cuda.synchronize()
expect(y, 2)
