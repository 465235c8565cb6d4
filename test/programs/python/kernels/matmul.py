# A matmul whose loads Triton pipelines through three stages of shared memory.
# EXPECT: none
import torch
import triton
import triton.language as tl
from program import expect


@triton.jit
def multiply(a, b, c, SIZE: tl.constexpr, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, SIZE, STEP):
        inner = start + tl.arange(0, STEP)
        left = tl.load(a + rows[:, None] * SIZE + inner[None, :])
        total = tl.dot(left, tl.load(b + inner[:, None] * SIZE + columns[None, :]), total)
    tl.store(c + rows[:, None] * SIZE + columns[None, :], total.to(tl.float16))


a, b, c = (torch.ones(256, 256, dtype=torch.float16).cuda() for _ in range(3))
# Tiles of 64 are multiplied by wgmma, and those of 32 by ldmatrix and mma.
for tile in (64, 32):
    multiply[(256 // tile, 256 // tile)](a, b, c, 256, tile, 32, num_stages=3)
    expect(c.cpu(), 256)
