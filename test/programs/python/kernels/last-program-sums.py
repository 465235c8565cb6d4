# The last program to finish sums the others' rows, though its count only releases.
# EXPECT: kernel-race
import torch
import triton
import triton.language as tl
from program import FIXED, expect


@triton.jit
def add_up(rows, finished, target, SEM: tl.constexpr):
    columns = tl.arange(0, 128)
    tl.store(rows + tl.program_id(0) * 128 + columns, tl.program_id(0))  # RACE
    tl.debug_barrier()
    if tl.atomic_add(finished, 1, sem=SEM) == tl.num_programs(0) - 1:
        total = tl.zeros([128], tl.float32)
        for row in range(tl.num_programs(0)):
            total += tl.load(rows + row * 128 + columns)  # RACE
        tl.store(target + columns, total)


target = torch.zeros(128).cuda()
finished = torch.zeros(1, dtype=torch.int32).cuda()
add_up[(16,)](torch.zeros(16, 128).cuda(), finished, target, "acq_rel" if FIXED else "release")
expect(target.cpu(), 120)
