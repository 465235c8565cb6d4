// One thread's wait does nothing for another that goes by the clock. Told by a condition variable, it may go on.
// EXPECT: host-race
// HINT: Another thread waits
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "program.h"

int main() {
  int* data = deviceInts();
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  std::mutex lock;
  std::condition_variable changed;
  bool ready = false;
  std::thread consumer([&] {
    if (fixed()) {
      std::unique_lock hold(lock);
      changed.wait(hold, [&] { return ready; });
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
    check(cudaMemsetAsync(data, 2, kBytes, second));  // RACE
  });
  check(cudaMemsetAsync(data, 1, kBytes, first));  // RACE
  check(cudaStreamSynchronize(first));
  (std::scoped_lock(lock), ready = true);
  changed.notify_one();
  consumer.join();
  return finish();
}
