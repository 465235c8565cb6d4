# A graph is replayed while a side stream may still be filling its static input.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x = torch.zeros(COUNT, device="cuda")
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = x * 2  # RACE
    y.add_(1)
torch.cuda.synchronize()

with torch.cuda.stream(side):
    x.fill_(3)  # RACE
if FIXED:
    torch.cuda.current_stream().wait_stream(side)
graph.replay()
torch.cuda.synchronize()
expect(y, 7)
