# Rows are shorter than the block that stores them, and the store has no mask.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def number_rows(target, width, FIXED: tl.constexpr):
    row = tl.program_id(0)
    columns = tl.arange(0, 128)
    tl.store(target + row * width + columns, row, mask=columns < width if FIXED else None)  # RACE


target = torch.zeros(9, 100).cuda()
number_rows[(8,)](target, 100, FIXED)
expect(target.cpu()[5], 5)
