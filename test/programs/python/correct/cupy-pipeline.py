# Chunks pass through three CuPy streams: upload, a matmul, a sort and reductions, download.
# EXPECT: none
import cupy as cp
import cupyx
import numpy as np

SIDE = 256
random = np.random.default_rng(0)
weight = cp.asarray(random.integers(0, 4, (SIDE, SIDE)).astype(np.float32))
ready = cp.cuda.get_current_stream().record()
streams = [cp.cuda.Stream(non_blocking=True) for _ in range(3)]
inputs = [cupyx.zeros_pinned((SIDE, SIDE), dtype=np.float32) for _ in streams]
outputs = [cupyx.zeros_pinned(SIDE, dtype=np.float32) for _ in streams]

total = 0.0
for _ in range(4):
    for stream, source, target in zip(streams, inputs, outputs):
        stream.synchronize()
        total += target.sum(dtype=np.float64)
        source[:] = random.integers(0, 4, (SIDE, SIDE))
        stream.wait_event(ready)
        with stream:
            chunk = cp.empty((SIDE, SIDE), dtype=np.float32)
            chunk.set(source, stream=stream)
            product = chunk @ weight
            result = cp.sort(product.max(axis=0)) + product.sum(axis=1)
            result.get(stream=stream, out=target, blocking=False)
cp.cuda.Device().synchronize()
print("checksum", total + sum(target.sum(dtype=np.float64) for target in outputs))
