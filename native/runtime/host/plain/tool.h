#pragma once

#include <string_view>

namespace cusan {

/// Runs a program from the PATH to its end, without this library, and hands what it printed to `use`. False if it is
/// missing or fails. The process sees no child and no SIGCHLD, and nothing is allocated.
bool runTool(const char* const* arguments, void (*use)(std::string_view output, void* context), void* context);

}  // namespace cusan
