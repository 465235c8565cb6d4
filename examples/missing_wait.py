# The side stream is still computing `hidden` when the default stream sums it.
import torch

side = torch.cuda.Stream()
x = torch.randn(4096, 4096, device="cuda")

side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    hidden = torch.tanh(x)

# Missing: torch.cuda.current_stream().wait_stream(side)
print(hidden.sum().item())
