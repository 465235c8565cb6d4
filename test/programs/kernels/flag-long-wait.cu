// A block fences at every look at a flag that is long in coming, as libcu++ does by default, and then replies.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

__global__ void converse(int* message, int* turn, int* out) {
  if (blockId() == 0) {
    idle(300);
    *message = 41;
    publish(turn, 1);
    await(turn, 2);
    *out = *message;
    return;
  }
  for (int seen = 0; seen == 0; __threadfence()) seen = atomicAdd(turn, 0);
  ++*message;
  publish(turn, 2);
}

int main() {
  int* out = filled(1, 0);
  converse<<<2, 1>>>(filled(1, 0), filled(1, 0), out);
  return finishWith(element(out, 0), 42);
}
