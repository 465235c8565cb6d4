// Two threads take turns by an atomic flag, which no library sees. One spins on it, and one sleeps between its looks.
// EXPECT: none
#include <atomic>
#include <chrono>
#include <thread>

#include "program.h"

static std::atomic<int> turn = 0;

static void play(int side, int* data, int* host) {
  cudaStream_t stream = newStream(cudaStreamNonBlocking);
  for (int round = side; round < 12; round += 2) {
    while (turn != round) std::this_thread::sleep_for(std::chrono::milliseconds(side));
    host[0] = round;
    check(cudaMemcpyAsync(data, host, kBytes, cudaMemcpyHostToDevice, stream));
    check(cudaStreamSynchronize(stream));
    ++turn;
  }
}

int main() {
  int* data = deviceInts();
  int* host = pinnedInts();
  std::thread other(play, 1, data, host);
  play(0, data, host);
  other.join();
  return finish();
}
