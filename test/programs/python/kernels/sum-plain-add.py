# Programs add their sums to one total with a load and a store.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def add_up(source, total, FIXED: tl.constexpr):
    part = tl.sum(tl.load(source + tl.program_id(0) * 128 + tl.arange(0, 128)))
    if FIXED:
        tl.atomic_add(total, part)
    else:
        # Every thread makes the load, so only the barrier keeps a program from racing with itself.
        before = tl.load(total)  # RACE
        tl.debug_barrier()
        tl.store(total, before + part)  # RACE


total = torch.zeros(1).cuda()
add_up[(8,)](torch.ones(1024).cuda(), total, FIXED)
expect(total.cpu(), 1024)
