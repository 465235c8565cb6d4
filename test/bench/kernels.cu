// Prints the milliseconds that kernels take, and checks their results.
// Usage: kernels first LAUNCHES PARTS    Each of four kernels in its first launches. With more than one part, it runs
//                                        one part of the blocks and prints the time of that many.
//        kernels solve SWEEPS SIDE...    A whole Jacobi solve on each grid, by the host's clock.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int kElements = 1 << 24;
constexpr int kSide = 4096;
constexpr int kMatrixSide = 1024;
constexpr int kTile = 16;
constexpr int kBlock = 256;

__global__ void setAll(float* out, float value) { out[blockIdx.x * blockDim.x + threadIdx.x] = value; }

__global__ void saxpy(int count, float a, const float* x, float* y) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) y[i] = a * x[i] + y[i];
}

__global__ void matmul(int side, const float* a, const float* b, float* c) {
  __shared__ float left[kTile][kTile];
  __shared__ float right[kTile][kTile];
  const unsigned row = blockIdx.y * kTile + threadIdx.y;
  const unsigned column = blockIdx.x * kTile + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < side; start += kTile) {
    left[threadIdx.y][threadIdx.x] = a[row * side + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * side + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * side + column] = sum;
}

__global__ void stencil(int side, const float* in, float* out) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x == 0 || y == 0 || x >= side - 1 || y >= side - 1) return;
  const int i = y * side + x;
  out[i] = in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side];
}

__global__ void reduction(const float* in, float* totals) {
  __shared__ float part[kBlock];
  const unsigned t = threadIdx.x;
  part[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    __syncthreads();
  }
  if (t == 0) totals[blockIdx.x] = part[0];
}

__global__ void sweep(int side, const double* from, double* to) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x == 0 || y == 0 || x >= side - 1 || y >= side - 1) return;
  const int i = y * side + x;
  to[i] = (from[i - 1] + from[i + 1] + from[i - side] + from[i + side]) / 4 + 1;
}

__global__ void largestChange(const double* before, const double* after, unsigned long long* largest) {
  __shared__ double part[kBlock];
  const unsigned t = threadIdx.x;
  part[t] = after[blockIdx.x * blockDim.x + t] - before[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] = fmax(part[t], part[t + step]);
    __syncthreads();
  }
  // Doubles that are not negative are in the order of their bits.
  if (t == 0) atomicMax(largest, static_cast<unsigned long long>(__double_as_longlong(part[0])));
}

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

float* ones() {
  float* data = nullptr;
  check(cudaMalloc(&data, kElements * sizeof(float)));
  setAll<<<kElements / kBlock, kBlock>>>(data, 1);
  return data;
}

void endLine(bool isRight) {
  std::printf(isRight ? "\n" : " wrong\n");
  std::fflush(stdout);
  if (!isRight) std::exit(1);
}

/// `launch(false)` starts a single block, which loads the kernel. `launch(true)` leaves `expected` in `*result`.
template <typename Launch>
void measure(const char* name, int launches, int parts, Launch launch, const float* result, float expected) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  float* busy = ones();
  launch(false);
  std::printf("%s", name);
  for (int i = 0; i < launches; ++i) {
    // The host queues the launch while this runs, so its own time is not counted.
    for (int fill = 0; fill < 16; ++fill) check(cudaMemsetAsync(busy, 0, kElements * sizeof(float)));
    check(cudaEventRecord(start));
    launch(true);
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    std::printf(" %f", milliseconds * static_cast<float>(parts));
  }
  float actual = 0;
  check(cudaMemcpy(&actual, result, sizeof(actual), cudaMemcpyDeviceToHost));
  endLine(actual == expected);
}

void measureFirstLaunches(int launches, int parts) {
  const float* in = ones();
  const float* other = ones();
  float* out = ones();
  const dim3 tile(kTile, kTile);
  const auto line = [=](bool whole) { return whole ? kElements / kBlock / parts : 1; };
  const auto square = [=](bool whole, int side) { return whole ? dim3(side / kTile, side / kTile / parts) : dim3(1); };
  measure(
      "saxpy", launches, parts, [&](bool whole) { saxpy<<<line(whole), kBlock>>>(kElements, 2, in, out); },
      out + kElements / parts - 1, static_cast<float>(1 + 2 * launches));
  measure(
      "matmul", launches, parts,
      [&](bool whole) { matmul<<<square(whole, kMatrixSide), tile>>>(kMatrixSide, in, other, out); }, out + kSide,
      kMatrixSide);
  measure(
      "stencil", launches, parts, [&](bool whole) { stencil<<<square(whole, kSide), tile>>>(kSide, in, out); },
      out + kElements / parts / 2 + 1, 5);
  measure(
      "reduction", launches, parts, [&](bool whole) { reduction<<<line(whole), kBlock>>>(in, out); }, out + kSide,
      kBlock);
}

template <typename T>
T* zeros(int count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  check(cudaMemset(data, 0, count * sizeof(T)));
  return data;
}

/// The solver's first launches are timed with the rest. Only the start of CUDA and the loading of the module are not.
void measureSolve(int sweeps, int side) {
  constexpr int kSweepsPerCheck = 100;
  double* grids[] = {zeros<double>(side * side), zeros<double>(side * side)};
  auto* largest = zeros<unsigned long long>(1);
  setAll<<<1, kBlock>>>(zeros<float>(kBlock), 1);
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  double change = 0;
  for (int done = 1; done <= sweeps; ++done) {
    sweep<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(side, grids[1 - done % 2], grids[done % 2]);
    if (done % kSweepsPerCheck != 0) continue;
    check(cudaMemsetAsync(largest, 0, sizeof(*largest)));
    largestChange<<<side * side / kBlock, kBlock>>>(grids[1 - done % 2], grids[done % 2], largest);
    check(cudaMemcpy(&change, largest, sizeof(change), cudaMemcpyDeviceToHost));
  }
  check(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::printf("solver-%d %f", side, taken.count());
  // Far from the edges, each sweep adds one.
  endLine(change > 0.999 && change < 1.001);
}

}  // namespace

int main(int count, char** arguments) {
  const auto number = [&](int index) { return static_cast<int>(std::strtol(arguments[index], nullptr, 10)); };
  if (count < 4) return 2;
  if (std::strcmp(arguments[1], "first") == 0) {
    measureFirstLaunches(number(2), number(3));
  } else {
    for (int i = 3; i < count; ++i) measureSolve(number(2), number(i));
  }
}
