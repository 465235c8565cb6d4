# A program reverses a row through global memory, with no barrier between its store and its load.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def reverse(source, scratch, target, FIXED: tl.constexpr):
    first = tl.program_id(0) * 128
    columns = tl.arange(0, 128)
    tl.store(scratch + first + columns, tl.load(source + first + columns))  # RACE
    if FIXED:
        tl.debug_barrier()
    mirrored = tl.load(scratch + first + 127 - columns)  # RACE
    tl.store(target + first + columns, mirrored)


target = torch.zeros(512).cuda()
reverse[(4,)](torch.arange(512.0).cuda(), torch.zeros(512).cuda(), target, FIXED)
expect(target.cpu()[0], 127)
