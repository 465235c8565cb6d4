# One CuPy stream reads what another writes.
# EXPECT: host-race
import cupy as cp
from program import COUNT, FIXED, expect

producer, consumer = (cp.cuda.Stream(non_blocking=True) for _ in range(2))
x, y = (cp.zeros(COUNT, dtype=cp.float32) for _ in range(2))
cp.cuda.Device().synchronize()

with producer:
    cp.add(x, 1, out=x)  # RACE
if FIXED:
    consumer.wait_event(producer.record())
with consumer:
    cp.multiply(x, 2, out=y)  # RACE
cp.cuda.Device().synchronize()
expect(y, 2)
