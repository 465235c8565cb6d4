// Copies to one large pinned buffer again and again. The argument says what the host does during the last copy.
#include <fcntl.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "cusan.h"
#include "program.h"

int main(int, char** argv) {
  constexpr size_t kSize = 1 << 20;
  const std::string deed = argv[1];
  char *host = nullptr, *device = nullptr;
  check(cudaMallocHost(&host, kSize));
  check(cudaMalloc(&device, kSize));
  cudaStream_t stream = newStream();
  for (int round = 0; round < 10; ++round) {
    check(cudaStreamSynchronize(stream));
    host[kSize / 2] = 1;
    check(cudaMemcpyAsync(host + 8, device, kSize - 16, cudaMemcpyDeviceToHost, stream));  // the copy
  }
  host[0] = host[kSize - 1] = 1;
  if (deed == "middle") use(host[kSize / 2]);
  if (deed == "edge") use(host[8]);
  if (deed == "thread") std::thread([&] { std::memset(host + 9000, 0, 9000); }).join();
  if (deed == "file" && read(open("/dev/zero", O_RDONLY), host + 9000, 9000) != 9000) return 1;
  if (deed == "function") {
    const auto fill = [](void* data) { std::memset(data, 0, kSize); };
    check(cudaLaunchHostFunc(stream, fill, host));
    check(cudaMemcpyAsync(device, host, kSize, cudaMemcpyHostToDevice, stream));
  }
  std::printf("marked %lld\n", static_cast<long long>(cusan_counter("bytesMarked") / kSize));
  return finish();
}
