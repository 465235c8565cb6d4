// A thread that a fast loop starts is watched like any other, and may hand the loop's buffer to the system.
// EXPECT: host-race
#include <fcntl.h>
#include <unistd.h>

#include <future>

#include "program.h"

static bool save(const int* host, const std::shared_future<void>& go) {
  go.wait();
  use(host[0]);  // RACE
  return !fixed() || write(open("/tmp", O_TMPFILE | O_WRONLY, S_IRUSR), host, kBytes) == kBytes;
}

int main() {
  int* data = deviceInts();
  int* host = pinnedInts();
  cudaStream_t stream = newStream();
  std::promise<void> go;
  std::future<bool> saved;
  int sum = 0;
  for (int round = 0; round <= 200; ++round) {
    if (round == 100) saved = std::async(std::launch::async, save, host, go.get_future().share());
    check(cudaMemcpyAsync(host, data, kBytes, cudaMemcpyDeviceToHost, stream));  // RACE
    if (round == 200 && !fixed()) break;
    check(cudaStreamSynchronize(stream));
    sum += host[0];
  }
  go.set_value();
  if (!saved.get()) return 1;
  use(sum);
  return finish();
}
