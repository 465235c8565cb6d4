// What the stand-in driver tells the stand-in observer.
#pragma once

#include <cuda.h>

#include <string>
#include <vector>

/// Of its grid and blocks, only the first dimension is kept.
struct StandInLaunch {
  CUfunction function;
  CUgraphNode node;
  unsigned blocks;
  unsigned threads;
  /// The bytes of each.
  std::vector<std::string> arguments;
};

/// Called for each kernel as it would start.
extern void (*standInRunKernel)(const StandInLaunch&);
