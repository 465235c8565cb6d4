# Two tokens far apart in a batch add their gradients to the same row of an embedding.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def scatter(tokens, gradients, table, FIXED: tl.constexpr):
    columns = tl.arange(0, 128)
    row = table + tl.load(tokens + tl.program_id(0)) * 128 + columns
    gradient = tl.load(gradients + tl.program_id(0) * 128 + columns)
    if FIXED:
        tl.atomic_add(row, gradient, sem="relaxed")
    else:
        tl.store(row, tl.load(row) + gradient)  # RACE


tokens = torch.arange(8192)
tokens[8000] = 3
table = torch.zeros(8192, 128).cuda()
scatter[(8192,)](tokens.cuda(), torch.ones(8192, 128).cuda(), table, FIXED)
expect(table.cpu()[3], 2)
