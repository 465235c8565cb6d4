// Graphs are made, launched and destroyed among plain launches of their kernels, in a seeded order. So launches that
// are not watched run while their module is patched, and must do no harm.
// EXPECT: none
// ONLY: gpu
#include <deque>
#include <random>

#include "program.h"

int main() {
  constexpr int kSteps = 200;
  constexpr int kMany = 12;
  int* data = deviceInts();
  cudaStream_t stream = newStream(cudaStreamNonBlocking);
  std::deque<cudaGraphExec_t> executables;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run takes the same steps.
  const auto launch = [&](unsigned threads) { fill<<<1, threads, 0, stream>>>(data, 1); };
  for (unsigned step = 1; step <= kSteps; ++step) {
    const unsigned choice = random() % 5;
    if (choice == 0) launch(step);
    for (int turn = 0; choice == 1 && turn < kMany; ++turn) launch(kCount);
    if (choice == 2 || executables.empty()) {
      cudaGraph_t graph = nullptr;
      check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
      launch(step);
      launch(step + 1);
      check(cudaStreamEndCapture(stream, &graph));
      check(cudaGraphInstantiate(&executables.emplace_back(), graph));
      check(cudaGraphDestroy(graph));
    }
    for (int turn = 0; choice == 3 && turn < kMany; ++turn) check(cudaGraphLaunch(executables.back(), stream));
    if (choice == 4) {
      check(cudaGraphExecDestroy(executables.front()));
      executables.pop_front();
    }
  }
  return finish();
}
