# A program releases its lock without waiting for all its warps to store.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def accumulate(source, target, lock, FIXED: tl.constexpr):
    columns = tl.arange(0, 128)
    part = tl.load(source + tl.program_id(0) * 128 + columns)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(target + columns, tl.load(target + columns) + part)  # RACE
    if FIXED:
        tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


target = torch.zeros(128).cuda()
accumulate[(8,)](torch.ones(8, 128).cuda(), target, torch.zeros(1, dtype=torch.int32).cuda(), FIXED)
expect(target.cpu(), 8)
