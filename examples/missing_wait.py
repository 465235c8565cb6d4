# The default stream uses `y` while the side stream may still be computing it.
import torch

COUNT = 1 << 14

side = torch.cuda.Stream()
x = torch.ones(COUNT, device="cuda")
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    y = x * 2

# Missing: torch.cuda.current_stream().wait_stream(side)
z = y + 1
print(z.sum().item())
