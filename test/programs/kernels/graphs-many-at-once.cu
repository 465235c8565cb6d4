// Sixteen graphs of many blocks run at once, again and again, and each time other blocks write each cell.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr int kGraphs = 16;
constexpr int kBlocks = 2048;

__global__ void advance(int* round) { ++*round; }

__global__ void count(int* cells, const int* round) { ++cells[(globalId() + 32 * *round) % (32 * kBlocks)]; }

int main() {
  int* cells[kGraphs] = {};
  cudaStream_t streams[kGraphs] = {};
  cudaGraphExec_t runnable[kGraphs] = {};
  for (int i = 0; i < kGraphs; ++i) {
    cells[i] = filled(32 * kBlocks, 0);
    int* round = filled(1, 0);
    streams[i] = newStream();
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(streams[i], cudaStreamCaptureModeGlobal));
    advance<<<1, 1, 0, streams[i]>>>(round);
    count<<<kBlocks, 32, 0, streams[i]>>>(cells[i], round);
    check(cudaStreamEndCapture(streams[i], &graph));
    check(cudaGraphInstantiate(&runnable[i], graph));
  }
  for (int i = 0; i < 20 * kGraphs; ++i) check(cudaGraphLaunch(runnable[i % kGraphs], streams[i % kGraphs]));
  return finishWith(element(cells[3], 5), 20);
}
