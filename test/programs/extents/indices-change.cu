// A scatter that has always led to one half is given new indices, and leaves that half to another stream.
// EXPECT: host-race
// UNPROVED: racy fixed
#include <array>
#include <numeric>

#include "program.h"

__global__ void scatter(int* out, const int* indices) { out[indices[threadIdx.x]] = 1; }

int main() {
  constexpr int kHalf = kCount / 2;
  int* data = deviceInts();
  int* indices = deviceInts();
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  std::array<int, kCount> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  for (int round = 0; round <= 10; ++round) {
    check(cudaDeviceSynchronize());
    if (round % 10 == 0) check(cudaMemcpy(indices, &numbers[round / 10 * kHalf], kBytes / 2, cudaMemcpyHostToDevice));
    scatter<<<1, kHalf, 0, first>>>(data, indices);  // RACE
  }
  check(cudaMemsetAsync(data + (fixed() ? 0 : kHalf), 0, kBytes / 2, second));  // RACE
  return finish();
}
