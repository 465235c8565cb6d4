# The first program of a split sum clears the output that the others add to.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def add_up(source, target, FIXED: tl.constexpr):
    columns = tl.arange(0, 128)
    if not FIXED:
        if tl.program_id(0) == 0:
            tl.store(target + columns, 0.0)  # RACE
    tl.atomic_add(target + columns, tl.load(source + tl.program_id(0) * 128 + columns), sem="relaxed")  # RACE


target = torch.zeros(128).cuda()
add_up[(8,)](torch.ones(8, 128).cuda(), target, FIXED)
expect(target.cpu(), 8)
