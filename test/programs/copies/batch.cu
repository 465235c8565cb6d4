// A batch reads each of its sources in its stream's order, and nothing between them.
// EXPECT: host-race
#include "program.h"

int main() {
  int* from = deviceInts();
  int* to = deviceInts();
  void* targets[] = {to, to + 10};
  void* sources[] = {from, from + 20};
  size_t sizes[] = {10 * sizeof(int), 10 * sizeof(int)};
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  size_t first = 0;
  check(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &first, 1, newStream()));  // RACE
  check(cudaMemsetAsync(from + 10, 0, (fixed() ? 10 : 11) * sizeof(int), newStream()));          // RACE
  return finish();
}
