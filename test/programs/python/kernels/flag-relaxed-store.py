# One program hands a row to another, and raises the flag with a relaxed exchange.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def hand_over(row, ready, target, SEM: tl.constexpr):
    columns = tl.arange(0, 128)
    if tl.program_id(0) == 0:
        tl.store(row + columns, 42.0)  # RACE
        tl.debug_barrier()
        tl.atomic_xchg(ready, 1, sem=SEM)
    else:
        while tl.atomic_add(ready, 0, sem="acquire") == 0:
            pass
        values = tl.load(row + columns)  # RACE
        tl.store(target + columns, values)


target = torch.zeros(128).cuda()
ready = torch.zeros(1, dtype=torch.int32).cuda()
hand_over[(2,)](torch.zeros(128).cuda(), ready, target, "release" if FIXED else "relaxed")
expect(target.cpu(), 42)
