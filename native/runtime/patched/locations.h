// Where statements of PTX come from in the source.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

namespace cusan::patched {

struct Location {
  const std::string* file;
  uint32_t line;
  uint32_t column;
  /// For inlined code: the mangled name of its function, and where that was called.
  const std::string* function = nullptr;
  const Location* caller = nullptr;
};

/// Owns locations and their texts. Nothing in it ever moves.
class Locations {
 public:
  const Location* add(const Location& location) { return &locations_.emplace_back(location); }
  /// A text of its own, which may be filled in after locations have named it.
  std::string* newText() { return &texts_.emplace_back(); }
  const std::string* intern(const std::string& text) { return &interned_.try_emplace(text, text).first->second; }

 private:
  std::deque<Location> locations_;
  std::deque<std::string> texts_;
  std::map<std::string, std::string> interned_;
};

/// By the number of a line of PTX, which counts from 1.
using LocationsByLine = std::map<uint32_t, const Location*>;

/// Whether code comes from CUB, Thrust or libcu++, or from an intrinsic such as `__ldcg` that they call.
bool isInCccl(const Location* location);
/// All that tells of it where there are no lines.
bool isNamedInCccl(std::string_view mangledName);
/// Whether it comes from the headers of the CUDA toolkit.
bool isInToolkit(const Location* location);
/// Whether it was inlined from a function of the toolkit whose mangled name has `part` in it.
bool isInlinedFrom(const Location* location, std::string_view part);

}  // namespace cusan::patched
