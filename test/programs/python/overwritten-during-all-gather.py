# A shard is refilled while a collective may still be sending it.
# EXPECT: host-race
import torch
import torch.distributed as dist
from one_rank import process_group
from program import COUNT, FIXED, expect

with process_group():
    shard, gathered = (torch.ones(COUNT, device="cuda") for _ in range(2))
    dist.all_gather_into_tensor(gathered, shard)
    torch.cuda.synchronize()

    work = dist.all_gather_into_tensor(gathered, shard, async_op=True)  # RACE
    if FIXED:
        work.wait()
    shard.fill_(2)  # RACE
    work.wait()
    torch.cuda.synchronize()
    expect(gathered, 1)
