# NumPy reads sampled tokens after a wait for the wrong stream.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

main, downloads = torch.cuda.current_stream(), torch.cuda.Stream()
tokens = torch.ones(COUNT, dtype=torch.int64, device="cuda")
host = torch.zeros(COUNT, dtype=torch.int64, pin_memory=True)
view = host.numpy()
downloads.wait_stream(main)
with torch.cuda.stream(downloads):
    host.copy_(tokens, non_blocking=True)  # RACE
(downloads if FIXED else main).synchronize()
largest = view.max()  # RACE
torch.cuda.synchronize()
expect(largest, 1)
