# A side stream does not wait for its input to be initialized.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
x = torch.full((COUNT,), 3.0, device="cuda")  # RACE
if FIXED:
    side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    y = x * 2  # RACE
torch.cuda.synchronize()
expect(y, 6)
