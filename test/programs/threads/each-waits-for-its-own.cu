// Workers prepare their own buffers and wait for their own streams, but share one for scratch. That takes a lock.
// EXPECT: host-race
#include <mutex>
#include <thread>

#include "program.h"

static std::mutex lock;

static void work(int* scratch, int* own, const int* host) {
  cudaStream_t stream = newStream(cudaStreamNonBlocking);
  check(cudaMemcpy(own, host, kBytes, cudaMemcpyHostToDevice));
  std::unique_lock hold(lock, std::defer_lock);
  if (fixed()) hold.lock();
  check(cudaMemcpyAsync(scratch, own, kBytes, cudaMemcpyDeviceToDevice, stream));  // RACE
  check(cudaStreamSynchronize(stream));
}

int main() {
  int* scratch = deviceInts();
  std::thread one(work, scratch, deviceInts(), pinnedInts());
  std::thread other(work, scratch, deviceInts(), pinnedInts());
  one.join();
  other.join();
  return finish();
}
