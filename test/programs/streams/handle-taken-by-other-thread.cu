// Another thread gets a stream's handle before cudaStreamDestroy has returned. Its stream is a new one.
// EXPECT: host-race
// ONLY: stand-in
#include <dlfcn.h>

#include <thread>

#include "program.h"

static int* data;
static cudaStream_t taken;

static void takeHandle() {
  taken = newStream(cudaStreamNonBlocking);
  fill<<<1, kCount, 0, taken>>>(data, 7);  // RACE
}

int main() {
  data = pinnedInts();
  *static_cast<void (**)()>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standInAfterDestroy")) = [] {
    std::thread(takeHandle).join();
  };
  check(cudaStreamDestroy(newStream()));
  if (fixed()) check(cudaStreamSynchronize(taken));
  use(data[0]);  // RACE
  return finish();
}
