// What the programs that call the driver themselves share.
#pragma once

#include <cuda.h>

#include "program.h"

inline void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  std::fprintf(stderr, "the driver failed: %d\n", result);
  std::exit(1);
}

inline CUdeviceptr addressOf(void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
