# Programs shift a sequence by one block, in place.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def shift(source, target):
    at = tl.program_id(0) * 512 + tl.arange(0, 512)
    values = tl.load(source + at + 512)  # RACE
    tl.store(target + at, values)  # RACE


source = torch.arange(9 * 512.0).cuda()
target = torch.zeros(9 * 512).cuda() if FIXED else source
shift[(8,)](source, target)
expect(target.cpu()[1000], 1512)
