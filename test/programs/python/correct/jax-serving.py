# JAX as it comes, with its tuning of kernels, and three threads that upload, multiply and download.
# EXPECT: none
# LAUNCHER: env JAX_PLATFORMS=cuda XLA_PYTHON_CLIENT_PREALLOCATE=false
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np


@jax.jit
def answer(x):
    return (x @ x).sum(0)


def serve(value):
    # Small whole numbers, so that the result is the same whichever kernel the tuning picks.
    result = answer(jax.device_put(np.full((256, 256), value % 3, np.float32)))
    result.copy_to_host_async()
    return int(np.asarray(result)[0])


with ThreadPoolExecutor(3) as pool:
    print("checksum", sum(pool.map(serve, range(30))))
