#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>

namespace cusan {

/// Return addresses, innermost first, up to the first zero.
struct Stack {
  static constexpr size_t kDepth = 48;
  std::array<uintptr_t, kDepth> pcs{};

  [[nodiscard]] std::span<const uintptr_t> frames() const;
};

/// Keeps each stack once, for as long as the process lasts.
class Stacks {
 public:
  /// The callers of the function whose frame is `frame`. Follows frame pointers, which the wrappers keep.
  const Stack* above(const void* frame);

 private:
  std::unordered_multimap<uint64_t, Stack> byHash_;
};

}  // namespace cusan
