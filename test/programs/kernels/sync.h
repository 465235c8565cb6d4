// Locks, flags and barriers, as the kernel programs use them where they are not what is wrong.
#pragma once

#include <cstdint>

#include "data.h"

__device__ inline int blockId() { return static_cast<int>(blockIdx.x); }
__device__ inline int warpId() { return localId() / 32; }
__device__ inline int laneId() { return localId() % 32; }

__device__ inline void lock(int* mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ inline void unlock(int* mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

/// Spins until the flag has reached `least`. With no fence after it, that orders nothing.
__device__ inline void poll(const volatile int* flag, int least = 1) {
  while (*flag < least) {
  }
}

__device__ inline void publish(int* flag, int value = 1) {
  __threadfence();
  atomicExch(flag, value);
}

__device__ inline void await(const int* flag, int least = 1) {
  poll(flag, least);
  __threadfence();
}

/// Lets time pass, which orders nothing.
__device__ inline void idle(int milliseconds) {
  for (const long long start = clock64(); clock64() - start < 2000000LL * milliseconds;) {
  }
}

__device__ inline void barrierSync(int name, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(name), "r"(threads) : "memory");
}

__device__ inline void barrierArrive(int name, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(name), "r"(threads) : "memory");
}

__device__ inline uint32_t sharedAddress(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

/// An `mbarrier` in shared memory.
struct Barrier {
  uint64_t state;

  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sharedAddress(this)), "r"(arrivals) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(sharedAddress(this)) : "memory");
  }

  __device__ void arriveExpecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(sharedAddress(this)), "r"(bytes)
                 : "memory");
  }

  /// Waits for the end of the phase with this parity. The loop is inside the PTX, as CUTLASS and Triton have it.
  __device__ void wait(int parity) {
    asm volatile(
        "{\n"
        ".reg .pred done;\n"
        "again:\n"
        "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
        "@!done bra again;\n"
        "}" ::"r"(sharedAddress(this)),
        "r"(parity)
        : "memory");
  }
};

template <typename... Parameters, typename... Arguments>
void launchWith(cudaLaunchAttribute attribute, void (*kernel)(Parameters...), int blocks, int threads,
                Arguments... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = threads;
  config.stream = cudaStreamPerThread;
  config.attrs = &attribute;
  config.numAttrs = 1;
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/// Lets a kernel start before the one ahead of it in the stream has ended.
inline cudaLaunchAttribute startingEarly(bool allowed = true) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = allowed ? 1 : 0;
  return attribute;
}
