# A worker waits for its upload, but the main thread only sleeps, where it should wait for the worker.
# EXPECT: host-race
import threading
import time

import torch
from program import COUNT, FIXED, expect

uploads = torch.cuda.Stream()
source = torch.ones(COUNT).pin_memory()
batch, total = (torch.zeros(COUNT, device="cuda") for _ in range(2))
arrived = threading.Event()
torch.cuda.synchronize()


def load():
    with torch.cuda.stream(uploads):
        batch.copy_(source, non_blocking=True)  # RACE
    uploads.synchronize()
    arrived.set()


loader = threading.Thread(target=load)
loader.start()
arrived.wait() if FIXED else time.sleep(0.5)
total.add_(batch)  # RACE
loader.join()
torch.cuda.synchronize()
expect(total, 1)
