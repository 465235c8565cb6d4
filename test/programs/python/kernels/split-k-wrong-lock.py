# A split-K matmul has a lock for each tile, and chooses it by the split.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def multiply(a, b, c, locks, FIXED: tl.constexpr):
    tile, split = tl.program_id(0), tl.program_id(1)
    rows = tile * 32 + tl.arange(0, 32)
    inner = split * 32 + tl.arange(0, 32)
    columns = tl.arange(0, 32)
    left = tl.load(a + rows[:, None] * 128 + inner[None, :])
    part = tl.dot(left, tl.load(b + inner[:, None] * 32 + columns[None, :]))
    target = c + rows[:, None] * 32 + columns[None, :]
    lock = locks + (tile if FIXED else tile * 4 + split)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    before = tl.load(target)  # RACE
    tl.store(target, before + part)  # RACE
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


a, b = (torch.ones(shape, dtype=torch.float16).cuda() for shape in [(64, 128), (128, 32)])
c = torch.zeros(64, 32).cuda()
multiply[(2, 4)](a, b, c, torch.zeros(8, dtype=torch.int32).cuda(), FIXED)
expect(c.cpu(), 128)
