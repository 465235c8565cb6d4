"""Times a two-stream training step. Prints the milliseconds of the first step, of a step in steady state, and of a
step whose sequence length is new.

Usage: PYTHONPATH=test/programs/python/correct python training.py STEPS
"""

import statistics
import sys
import time

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformer import VOCABULARY, new_model, prefetch, step

BATCH, LENGTH = 16, 256
steps = int(sys.argv[1])
model = new_model(layers=6, width=512)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
uploads = torch.cuda.Stream()


def milliseconds_a_step(lengths):
    batches = (torch.randint(VOCABULARY, (BATCH, length + 1)).pin_memory() for length in lengths)
    torch.cuda.synchronize()
    start = time.perf_counter()
    for tokens in prefetch(batches, uploads):
        step(model, optimizer, tokens)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1000 / len(lengths)


print("first", f"{milliseconds_a_step([LENGTH]):.2f}", flush=True)
milliseconds_a_step([LENGTH] * steps)
print("steady", f"{statistics.median(milliseconds_a_step([LENGTH] * steps) for _ in range(3)):.2f}", flush=True)
# cuDNN's attention compiles for each shape, which would hide the detector's cost.
with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
    milliseconds_a_step([LENGTH])
    print("changing", f"{milliseconds_a_step(range(LENGTH - steps, LENGTH)):.2f}")
