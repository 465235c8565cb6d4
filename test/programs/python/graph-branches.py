# Two branches of a captured graph meet only after one has read what the other writes.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

branch = torch.cuda.Stream()
x, y = (torch.zeros(COUNT, device="cuda") for _ in range(2))
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    trunk = torch.cuda.current_stream()
    branch.wait_stream(trunk)
    with torch.cuda.stream(branch):
        x.add_(1)  # RACE
    if FIXED:
        trunk.wait_stream(branch)
    torch.mul(x, 2, out=y)  # RACE
    trunk.wait_stream(branch)
torch.cuda.synchronize()

for _ in range(3):
    graph.replay()
torch.cuda.synchronize()
expect(y, 6)
