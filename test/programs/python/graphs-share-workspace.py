# Two graphs that were captured on one stream share its cuBLAS workspace, and are replayed side by side.
# EXPECT: host-race
# HINT: share one workspace
import torch
from program import FIXED, expect

# So long and narrow that cuBLAS splits the product along k.
a = torch.ones(16, 32768, device="cuda", dtype=torch.bfloat16)
b = torch.ones(32768, 16, device="cuda", dtype=torch.bfloat16)
streams = [torch.cuda.Stream(), torch.cuda.Stream()]
for stream in streams:
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        torch.mm(a, b)
first, second = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
with torch.cuda.graph(first, stream=streams[0]):
    x = a @ b  # RACE
with torch.cuda.graph(second, stream=streams[1 if FIXED else 0]):
    y = a @ b  # RACE
for graph, stream in zip((first, second), streams, strict=True):
    with torch.cuda.stream(stream):
        graph.replay()
torch.cuda.synchronize()
expect(x + y, 65536)
