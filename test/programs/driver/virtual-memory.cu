// Two mappings stand side by side in one reserved range, and a set may run from one into the other.
// EXPECT: host-race
// FLAGS: -lcuda
#include "driver.h"

int main() {
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  size_t chunk = 0;
  CUdeviceptr base = 0;
  check(cuMemGetAllocationGranularity(&chunk, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  check(cuMemAddressReserve(&base, 2 * chunk, 0, 0, 0));
  for (size_t offset = 0; offset < 2 * chunk; offset += chunk) {
    CUmemGenericAllocationHandle memory = 0;
    check(cuMemCreate(&memory, chunk, &properties, 0));
    check(cuMemMap(base + offset, chunk, 0, memory, 0));
  }
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  check(cuMemSetAccess(base, 2 * chunk, &access, 1));
  check(cuMemsetD8Async(base, 1, chunk + (fixed() ? 0 : 1), first));  // RACE
  check(cuMemsetD8Async(base + chunk, 2, chunk, second));             // RACE
  return finish();
}
