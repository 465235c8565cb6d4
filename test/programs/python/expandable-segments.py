# With expandable segments a tensor spans several mappings. The race is in the last of them.
# EXPECT: host-race
# LAUNCHER: env PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
large = torch.zeros(2048 * COUNT, device="cuda")
assert all(segment["is_expandable"] for segment in torch.cuda.memory_snapshot())
torch.cuda.synchronize()

with torch.cuda.stream(side):
    large.add_(1)  # RACE
if FIXED:
    torch.cuda.current_stream().wait_stream(side)
tail = large[-COUNT:] * 2  # RACE
torch.cuda.synchronize()
del large
torch.cuda.empty_cache()
expect(tail, 2)
