// The container in which nvcc keeps a module's cubins and PTX.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cusan::patched {

class FatBinary {
 public:
  struct Entry {
    bool isPtx;
    bool isCubin;
    uint32_t architecture;
    /// As for `sm_90a`.
    bool isSpecific;
    uint64_t flags;
    std::string_view packed;
    uint64_t unpackedSize;

    [[nodiscard]] uint32_t rank() const { return (2 * architecture) + (isSpecific ? 1 : 0); }
    /// Empty if it cannot be, and then `failure` says why.
    [[nodiscard]] std::string unpack(std::string& failure) const;
  };

  /// `image` is a fat binary, or what cudart registers for one. Nothing for any other image.
  static std::optional<FatBinary> at(const void* image);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::vector<Entry> entries() const;
  /// The one that a device of that architecture would run.
  [[nodiscard]] std::optional<Entry> cubinFor(uint32_t architecture) const;
  /// Those of its translation units if it was linked from relocatable code, and else itself.
  [[nodiscard]] std::vector<FatBinary> parts() const;

 private:
  std::string_view bytes_;
  const void* const* parts_ = nullptr;
};

}  // namespace cusan::patched
