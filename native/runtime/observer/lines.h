// The source lines of a cubin's kernels, from the table that -lineinfo leaves in it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cusan::observer {

class Lines {
 public:
  struct Place {
    std::string file;
    uint32_t line = 0;
  };

  /// Empty if the cubin has no table. What cannot be read of one is left out.
  explicit Lines(std::string_view cubin);

  [[nodiscard]] bool empty() const { return rows_.empty(); }
  /// The innermost line of the instruction at that offset into the function. Zero if it has none.
  [[nodiscard]] Place at(const std::string& mangledName, uint64_t offset) const;

 private:
  struct Row {
    uint64_t offset;
    size_t file;
    uint32_t line;
  };
  class Program;

  std::vector<std::string> files_;
  std::map<std::string, std::vector<Row>> rows_;
};

}  // namespace cusan::observer
