# A kernel that is launched as a dependent loads its input before its wait.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect
from triton.language.extra.cuda import gdc_launch_dependents, gdc_wait


@triton.jit
def produce(cells):
    gdc_launch_dependents()
    tl.store(cells + tl.program_id(0) * 128 + tl.arange(0, 128), 21.0)  # RACE


@triton.jit
def consume(cells, target, FIXED: tl.constexpr):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    if FIXED:
        gdc_wait()
    values = tl.load(cells + at)  # RACE
    if not FIXED:
        gdc_wait()
    tl.store(target + at, 2 * values)


cells, target = (torch.zeros(512).cuda() for _ in range(2))
# Compiling between the two launches would part them.
consume[(4,)](cells, target, FIXED, launch_pdl=True)
torch.cuda.synchronize()
produce[(4,)](cells)
consume[(4,)](cells, target, FIXED, launch_pdl=True)
expect(target.cpu(), 42)
