# Two streams write slots of one cache by index. The launches are alike, and only their indices differ.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
cache = torch.zeros(COUNT, device="cuda")
even = torch.arange(0, COUNT, 2, device="cuda")
odd = even + 1
if not FIXED:
    odd[1000] = 2000
torch.cuda.synchronize()

with torch.cuda.stream(side):
    cache.index_fill_(0, even, 1)  # RACE
cache.index_fill_(0, odd, 1)  # RACE
torch.cuda.synchronize()
expect(cache, 1)
