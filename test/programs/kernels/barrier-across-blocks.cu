// Blocks exchange cells over libcu++'s barrier and latch of the device's scope.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda/barrier>
#include <cuda/latch>
#include <new>

#include "sync.h"

constexpr int kThreads = 128;

struct Meetings {
  cuda::barrier<cuda::thread_scope_device> barrier{kThreads};
  cuda::latch<cuda::thread_scope_device> finished{kThreads};
};

__global__ void prepare(Meetings* meetings) { new (meetings) Meetings; }

__global__ void rotate(Meetings* meetings, int* cells, int* total) {
  auto& [barrier, finished] = *meetings;
  for (int step = 0; step < 3; ++step) {
    const int value = cells[(globalId() + 32) % kThreads];
    barrier.arrive_and_wait();
    cells[globalId()] = value;
    barrier.arrive_and_wait();
  }
  ++cells[globalId()];
  finished.count_down();
  if (globalId() != 0) return;
  finished.wait();
  for (int i = 0; i < kThreads; ++i) *total += cells[i];
}

int main() {
  int* total = filled(1, 0);
  auto* meetings = reinterpret_cast<Meetings*>(filled<char>(sizeof(Meetings), 0));
  prepare<<<1, 1>>>(meetings);
  rotate<<<4, 32>>>(meetings, counting(kThreads), total);
  return finishWith(element(total, 0), 129LL * 64);
}
