# A split-K matmul. Under a tile's lock, the first split to come stores its part and the others add theirs.
# EXPECT: none
import torch
import triton
import triton.language as tl
from program import expect


@triton.jit
def multiply(a, b, c, locks, counts, SIDE: tl.constexpr, INNER: tl.constexpr, SHARE: tl.constexpr):
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    columns = tl.program_id(1) * 64 + tl.arange(0, 64)
    total = tl.zeros([64, 64], tl.float32)
    for start in range(0, SHARE, 32):
        inner = tl.program_id(2) * SHARE + start + tl.arange(0, 32)
        left = tl.load(a + rows[:, None] * INNER + inner[None, :])
        total = tl.dot(left, tl.load(b + inner[:, None] * SIDE + columns[None, :]), total)
    tile = tl.program_id(0) * tl.num_programs(1) + tl.program_id(1)
    target = c + rows[:, None] * SIDE + columns[None, :]
    while tl.atomic_cas(locks + tile, 0, 1) == 1:
        pass
    count = tl.load(counts + tile)
    if count > 0:
        total += tl.load(target)
    tl.debug_barrier()
    tl.store(target, total)
    tl.store(counts + tile, count + 1)
    tl.debug_barrier()
    tl.atomic_xchg(locks + tile, 0)


a, b = (torch.ones(shape, dtype=torch.float16).cuda() for shape in [(128, 1024), (1024, 128)])
c = torch.full((128, 128), -1.0).cuda()
locks, counts = (torch.zeros(4, dtype=torch.int32).cuda() for _ in range(2))
multiply[(2, 2, 8)](a, b, c, locks, counts, 128, 1024, 128)
expect(c.cpu(), 1024)
