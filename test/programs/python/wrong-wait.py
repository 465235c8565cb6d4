# The consumer waits for a stream, but not for the one that produces its input.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

producer, other, consumer = (torch.cuda.Stream() for _ in range(3))
x, unrelated, y = (torch.zeros(COUNT, device="cuda") for _ in range(3))
torch.cuda.synchronize()

with torch.cuda.stream(producer):
    x.add_(1)  # RACE
with torch.cuda.stream(other):
    unrelated.add_(1)
consumer.wait_stream(producer if FIXED else other)
with torch.cuda.stream(consumer):
    torch.mul(x, 2, out=y)  # RACE
torch.cuda.synchronize()
expect(y, 2)
