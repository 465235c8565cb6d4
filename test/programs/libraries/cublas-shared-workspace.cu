// Two products that are split along k keep their partial sums in one workspace.
// EXPECT: host-race
// HINT: share one workspace
// ONLY: stand-in
#include "cublas.h"

namespace cublasLt {
__global__ void splitKreduce_kernel(int parts, const int* sums) {}
}  // namespace cublasLt

int* workspace = nullptr;

void addUp(cudaStream_t stream) { cublasLt::splitKreduce_kernel<<<1, 1, 0, stream>>>(2, workspace); }

int main() {
  int* in = deviceInts();
  int* out[] = {deviceInts(), deviceInts()};
  int* workspaces[] = {deviceInts(), deviceInts()};
  const float one = 1;
  void* handle = nullptr;
  cublas("cublasCreate_v2", &handle);
  cublas("standInAfterProduct", handle, addUp);
  for (int i = 0; i < 2; ++i) {
    workspace = workspaces[fixed() ? i : 0];
    cublas("cublasSetStream_v2", handle, newStream());
    cublas("cublasSgemm_v2", handle, 0, 0, 4, 4, 4, &one, in, 4, in, 4, &one, out[i], 4);  // RACE
  }
  return finish();
}
