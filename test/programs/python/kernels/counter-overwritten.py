# Every warp reads a sequence's length, and one stores the new length with no barrier before it.
# EXPECT: kernel-race intra-warp-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def append(lengths, cache, FIXED: tl.constexpr):
    sequence = tl.program_id(0)
    length = tl.load(lengths + sequence)  # RACE
    tl.store(cache + (sequence * 4 + length) * 128 + tl.arange(0, 128), 1.0)
    if FIXED:
        tl.debug_barrier()
    tl.store(lengths + sequence, length + 1)  # RACE


cache = torch.zeros(8, 4, 128).cuda()
append[(8,)](torch.ones(8, dtype=torch.int32).cuda(), cache, FIXED)
expect(cache.cpu()[:, 1], 1)
