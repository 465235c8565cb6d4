// Blocks fill nodes outside a lock and push them under it. Others pop them under it and read them outside.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kProducers = 8;

__global__ void work(int* payloads, int* next, int* head, int* mutex, int* total) {
  if (blockId() < kProducers) {
    payloads[blockId()] = blockId() + 1;
    lock(mutex);
    next[blockId()] = *head;
    *head = blockId();
    unlock(mutex);
    return;
  }
  int node = -1;
  while (node < 0) {
    __nanosleep(1000);
    lock(mutex);
    node = *head;
    if (node >= 0) *head = next[node];
    unlock(mutex);
  }
  atomicAdd(total, payloads[node]);
}

int main() {
  int* total = filled(1, 0);
  work<<<2 * kProducers, 1>>>(filled(kProducers, 0), filled(kProducers, 0), filled(1, -1), filled(1, 0), total);
  return finishWith(element(total, 0), 36);
}
