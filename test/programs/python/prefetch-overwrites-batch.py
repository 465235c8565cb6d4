# The step waits for its batch, but the next upload does not wait for the step.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

main, uploads = torch.cuda.current_stream(), torch.cuda.Stream()
batches = [torch.full((COUNT,), float(step)).pin_memory() for step in range(4)]
batch, total = (torch.zeros(COUNT, device="cuda") for _ in range(2))
torch.cuda.synchronize()

for source in batches:
    if FIXED:
        uploads.wait_stream(main)
    with torch.cuda.stream(uploads):
        batch.copy_(source, non_blocking=True)  # RACE
    main.wait_stream(uploads)
    total.add_(batch)  # RACE
torch.cuda.synchronize()
expect(total, 6)
