# An extension launches on the default stream, whichever is PyTorch's current one.
# EXPECT: host-race
import extension
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x = torch.zeros(COUNT, device="cuda")
torch.cuda.synchronize()

with torch.cuda.stream(side):
    x.add_(1)  # RACE
    extension.double_in_place(x, torch.cuda.current_stream() if FIXED else torch.cuda.default_stream())  # RACE
torch.cuda.synchronize()
expect(x, 2)
