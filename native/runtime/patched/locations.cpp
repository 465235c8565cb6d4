#include "runtime/patched/locations.h"

#include <algorithm>

namespace cusan::patched {
namespace {

bool isIn(const Location* location, std::initializer_list<std::string_view> partsOfPaths) {
  return location != nullptr && std::ranges::any_of(partsOfPaths, [&](std::string_view part) {
           return location->file->find(part) != std::string::npos;
         });
}

const Location* outsideIntrinsics(const Location* location) {
  while (isIn(location, {"_intrinsics.h"}) && location->caller != nullptr) location = location->caller;
  return location;
}

}  // namespace

bool isInCccl(const Location* location) {
  return isIn(outsideIntrinsics(location), {"/cccl/", "/include/cub/", "/include/thrust/", "/include/cuda/"});
}

bool isNamedInCccl(std::string_view mangledName) {
  return mangledName.starts_with("_ZN3cub") || mangledName.starts_with("_ZN6thrust") ||
         mangledName.starts_with("_ZN4cuda");
}

bool isInToolkit(const Location* location) {
  return isInCccl(location) ||
         isIn(outsideIntrinsics(location), {"/cooperative_groups", "_atomic_functions.h", "/include/crt/"});
}

bool isInlinedFrom(const Location* location, std::string_view part) {
  for (; location != nullptr && location->function != nullptr; location = location->caller) {
    if (location->function->find(part) != std::string::npos && isInToolkit(location)) return true;
  }
  return false;
}

}  // namespace cusan::patched
