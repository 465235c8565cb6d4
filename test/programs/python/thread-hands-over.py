# A loader thread hands its uploads over through a queue. It must wait for each first.
# EXPECT: host-race
import queue
import threading

import torch
from program import COUNT, FIXED, expect

uploads = torch.cuda.Stream()
source = torch.ones(COUNT).pin_memory()
total, *batches = (torch.zeros(COUNT, device="cuda") for _ in range(5))
ready = queue.Queue()
torch.cuda.synchronize()


def load():
    for batch in batches:
        with torch.cuda.stream(uploads):
            batch.copy_(source, non_blocking=True)  # RACE
        if FIXED:
            uploads.synchronize()
        ready.put(batch)


loader = threading.Thread(target=load)
loader.start()
for _ in batches:
    total.add_(ready.get())  # RACE
loader.join()
torch.cuda.synchronize()
expect(total, 4)
