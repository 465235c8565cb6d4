// The cases of the device code's test, by name.
#pragma once

#include <map>
#include <string_view>

namespace cusan::device {

struct Case {
  Case(std::string_view name, void (*run)()) noexcept { all()[name] = run; }

  static std::map<std::string_view, void (*)()>& all() {
    static std::map<std::string_view, void (*)()> cases;
    return cases;
  }
};

}  // namespace cusan::device
