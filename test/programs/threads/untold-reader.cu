// The same holds for host code that reads what a copy brings.
// EXPECT: host-race
#include <chrono>
#include <future>
#include <thread>

#include "program.h"

int main() {
  int* data = deviceInts();
  int* host = pinnedInts();
  cudaStream_t stream = newStream();
  std::promise<void> arrived;
  std::thread reader([host, arrival = arrived.get_future()] {
    fixed() ? arrival.wait() : std::this_thread::sleep_for(std::chrono::milliseconds(500));
    use(host[0]);  // RACE
  });
  check(cudaMemcpyAsync(host, data, kBytes, cudaMemcpyDeviceToHost, stream));  // RACE
  check(cudaStreamSynchronize(stream));
  arrived.set_value();
  reader.join();
  return finish();
}
