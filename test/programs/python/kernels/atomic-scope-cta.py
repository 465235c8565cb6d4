# Programs add to one row with atomics whose scope is the program.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def add_up(source, target, SCOPE: tl.constexpr):
    columns = tl.arange(0, 128)
    row = tl.load(source + tl.program_id(0) * 128 + columns)
    tl.atomic_add(target + columns, row, sem="relaxed", scope=SCOPE)  # RACE


target = torch.zeros(128).cuda()
add_up[(8,)](torch.ones(8, 128).cuda(), target, "gpu" if FIXED else "cta")
expect(target.cpu(), 8)
