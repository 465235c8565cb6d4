# A lock is taken with a relaxed compare-and-swap.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def accumulate(source, target, lock, SEM: tl.constexpr):
    columns = tl.arange(0, 128)
    part = tl.load(source + tl.program_id(0) * 128 + columns)
    while tl.atomic_cas(lock, 0, 1, sem=SEM) == 1:
        pass
    tl.store(target + columns, tl.load(target + columns) + part)  # RACE
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0, sem="release")


target = torch.zeros(128).cuda()
lock = torch.zeros(1, dtype=torch.int32).cuda()
accumulate[(8,)](torch.ones(8, 128).cuda(), target, lock, "acquire" if FIXED else "relaxed")
expect(target.cpu(), 8)
