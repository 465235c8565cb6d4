# PyTorch seeds a capture's generators, and cuFFT fills a plan's tables, in streams that the program never waits for.
# EXPECT: none
import torch
from program import COUNT

x = torch.ones(COUNT, device="cuda")
torch.nn.functional.dropout(x)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = torch.nn.functional.dropout(x)
for _ in range(3):
    graph.replay()

side = torch.cuda.Stream()
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    torch.fft.rfft(y.view(-1, 1024))
torch.cuda.synchronize()
