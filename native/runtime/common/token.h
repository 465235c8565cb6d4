// The token that names a site. The device, the host runtime and the board all deduplicate by it.
#pragma once

#include <cstdint>

#if defined(__CUDA__) || defined(__CUDACC__)
#define CUSAN_HOST_DEVICE __attribute__((host, device))
#else
#define CUSAN_HOST_DEVICE
#endif

namespace cusan {

/// 2^64 divided by the golden ratio, which spreads small numbers over all 64 bits.
inline constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15ULL;

/// A GPU instruction takes 16 bytes, so the low four bits of its PC say nothing.
inline constexpr unsigned kInstructionBits = 4;

/// `kind` is a number from core/schema/kinds.ts. Tokens are stored with users' data: the formula must never change.
CUSAN_HOST_DEVICE constexpr uint64_t siteToken(uint64_t pc, uint32_t kind) {
  return (pc >> kInstructionBits) ^ (kind * kGoldenRatio);
}

}  // namespace cusan
