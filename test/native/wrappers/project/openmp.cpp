// Loops that OpenMP orders. With an argument, the first also counts without a reduction.
#include <cstdio>
#include <vector>

int main(int arguments, char**) {
  constexpr int kCells = 1000;
  std::vector<int> cells(kCells);
  long sum = 0;
  volatile int count = 0;
#pragma omp parallel for num_threads(4) reduction(+ : sum)
  for (int i = 0; i < kCells; ++i) {
    sum += cells[i] = i;
    if (arguments > 1) count = i;
  }
#pragma omp parallel for num_threads(4) schedule(dynamic)
  for (int i = 0; i < kCells; ++i) {
#pragma omp critical
    sum += cells[kCells - 1 - i]++;
  }
  std::printf("%ld\n", sum + cells[0]);
}
