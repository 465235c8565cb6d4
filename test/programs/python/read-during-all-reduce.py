# The optimizer reads a bucket of gradients that is still being averaged.
# EXPECT: host-race
import torch
import torch.distributed as dist
from one_rank import process_group
from program import COUNT, FIXED, expect

with process_group():
    bucket, weight = (torch.ones(COUNT, device="cuda") for _ in range(2))
    dist.all_reduce(bucket, dist.ReduceOp.AVG)
    torch.cuda.synchronize()

    work = dist.all_reduce(bucket, dist.ReduceOp.AVG, async_op=True)  # RACE
    if FIXED:
        work.wait()
    weight.sub_(bucket)  # RACE
    work.wait()
    torch.cuda.synchronize()
    expect(weight, 0)
