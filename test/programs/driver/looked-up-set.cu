// A driver function that is found with dlsym counts in elements: these two sets share one, or none.
// EXPECT: host-race
#include <dlfcn.h>

#include "driver.h"

int main() {
  int* data = deviceInts();
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto* set = reinterpret_cast<decltype(&cuMemsetD32Async)>(dlsym(driver, "cuMemsetD32Async"));
  check(set(addressOf(data), 1, fixed() ? 100 : 101, newStream()));  // RACE
  check(set(addressOf(data + 100), 2, 100, newStream()));            // RACE
  return finish();
}
