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

  struct Row {
    uint64_t offset;
    size_t file;
    uint32_t line;
    uint32_t column = 0;
    /// For inlined code: the row of its call, counted from 1, and the mangled name of what was called.
    size_t caller = 0;
    std::string function{};

    bool operator==(const Row&) const = default;
  };

  /// Empty if the cubin has no table. What cannot be read of one is left out.
  explicit Lines(std::string_view cubin, std::string_view section = ".debug_line");

  [[nodiscard]] bool empty() const { return rows_.empty(); }
  /// The innermost line of the instruction at that offset into the function. Zero if it has none.
  [[nodiscard]] Place at(const std::string& mangledName, uint64_t offset) const;
  /// The same as a row, or null.
  [[nodiscard]] const Row* rowAt(const std::string& mangledName, uint64_t offset) const;
  /// By each function's mangled name.
  [[nodiscard]] const std::map<std::string, std::vector<Row>>& rows() const { return rows_; }
  [[nodiscard]] std::string fileOf(const Row& row) const { return row.file < files_.size() ? files_[row.file] : ""; }

 private:
  class Program;

  std::vector<std::string> files_;
  std::map<std::string, std::vector<Row>> rows_;
};

}  // namespace cusan::observer
