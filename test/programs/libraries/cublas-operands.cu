// A matrix product reads the rows that its sizes name, and not the padding up to the leading dimension.
// EXPECT: host-race
#include "cublas.h"

int main() {
  constexpr int kSide = 8;
  constexpr int kLeading = 16;
  int* a = deviceInts();
  int* b = deviceInts();
  int* c = deviceInts();
  void* handle = nullptr;
  const float one = 1;
  cublas("cublasCreate_v2", &handle);
  cublas("cublasSetStream_v2", handle, newStream());
  const int n = kSide;
  cublas("cublasSgemm_v2", handle, 0, 0, n, n, n, &one, a, kLeading, b, kLeading, &one, c, kLeading);  // RACE
  check(cudaMemsetAsync(b + kLeading + kSide - (fixed() ? 0 : 1), 0, sizeof(int), newStream()));       // RACE
  return finish();
}
