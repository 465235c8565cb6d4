// A batched product writes the matrices that its table names when the call's turn comes, and not those between them.
// EXPECT: host-race
#include "cublas.h"

int main() {
  constexpr int kSide = 4;
  constexpr int kCells = kSide * kSide;
  constexpr int kBatch = 4;
  int* in = deviceInts();
  int* out = deviceInts();
  int* matrices[2][kBatch] = {{in, in, in + kCells, in}, {out + 9 * kCells, out, out + 4 * kCells, out + 2 * kCells}};
  auto** table = reinterpret_cast<int**>(deviceInts());
  cudaStream_t stream = newStream();
  void* handle = nullptr;
  cublas("cublasCreate_v2", &handle);
  cublas("cublasSetStream_v2", handle, stream);
  check(cudaMemcpyAsync(table, matrices, sizeof matrices, cudaMemcpyHostToDevice, stream));
  const float x = 1;
  const int n = kSide;
  cublas("cublasSgemmBatched", handle, 0, 0, n, n, n, &x, table, n, table, n, &x, table + kBatch, n, kBatch);  // RACE
  check(cudaMemsetAsync(out + (fixed() ? 3 : 4) * kCells, 0, kCells * sizeof(int), newStream()));              // RACE
  return finish();
}
