# A source of a batched copy goes back to the allocator, and on to another tensor, while the copy is queued.
# EXPECT: host-race
import extension
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
first, second = (torch.ones(COUNT, device="cuda") for _ in range(2))
both = torch.zeros(2 * COUNT, device="cuda")
torch.cuda.synchronize()

extension.concatenate(both, first, second, side)  # RACE
if FIXED:
    second.record_stream(side)
address = second.data_ptr()
del second
successor = torch.full((COUNT,), 7.0, device="cuda")  # RACE
assert FIXED or successor.data_ptr() == address
torch.cuda.synchronize()
expect(both, 1)
