# A compiled JAX training step, with a batch from the host each time.
# EXPECT: none
# LAUNCHER: env JAX_PLATFORMS=cuda XLA_PYTHON_CLIENT_PREALLOCATE=false XLA_FLAGS=--xla_gpu_autotune_level=0
import jax
import jax.numpy as jnp
import numpy as np

random = np.random.default_rng(0)


def loss_of(weights, batch):
    x = batch.astype(jnp.bfloat16)
    for weight in weights:
        x = jnp.tanh(x @ weight.astype(jnp.bfloat16))
    return jnp.mean((x.astype(jnp.float32) - batch) ** 2)


@jax.jit
def step(weights, batch):
    loss, gradients = jax.value_and_grad(loss_of)(weights, batch)
    return [weight - 0.1 * gradient for weight, gradient in zip(weights, gradients)], loss


weights = [jax.device_put(random.standard_normal((256, 256), dtype=np.float32) / 16) for _ in range(3)]
total = 0.0
for _ in range(12):
    weights, loss = step(weights, jax.device_put(random.standard_normal((128, 256), dtype=np.float32)))
    total += float(loss)
# The mean is added in no fixed order.
print("checksum", f"{total:.3f}", sum(np.asarray(weight).sum(dtype=np.float64) for weight in weights))
