# The next replay overwrites a graph's static output while a side stream downloads it.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

main, downloads = torch.cuda.current_stream(), torch.cuda.Stream()
state = torch.zeros(COUNT, device="cuda")
saved = [torch.zeros(COUNT, pin_memory=True) for _ in range(3)]
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    state.add_(1)  # RACE
torch.cuda.synchronize()

for host in saved:
    if FIXED:
        main.wait_stream(downloads)
    graph.replay()
    downloads.wait_stream(main)
    with torch.cuda.stream(downloads):
        host.copy_(state, non_blocking=True)  # RACE
torch.cuda.synchronize()
expect(saved[1], 2)
