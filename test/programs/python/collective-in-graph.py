# A captured graph reads what a collective brings before it has waited for it.
# EXPECT: host-race
import torch
import torch.distributed as dist
from one_rank import process_group
from program import COUNT, FIXED, expect

with process_group():
    sent, received, total = (torch.ones(COUNT, device="cuda") for _ in range(3))
    dist.all_to_all_single(received, sent)
    torch.cuda.synchronize()

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(2):
            work = dist.all_to_all_single(received, sent, async_op=True)  # RACE
            if FIXED:
                work.wait()
            total.add_(received)  # RACE
            work.wait()
    for _ in range(3):
        graph.replay()
    torch.cuda.synchronize()
    expect(total, 7)
    # NCCL waits for the graphs that use it.
    del graph
