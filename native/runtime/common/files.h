#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace cusan {

/// Empty if it cannot be read.
inline std::string readFile(const std::string& path) {
  std::error_code ignored;
  std::ostringstream text;
  if (std::filesystem::is_regular_file(path, ignored)) text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

}  // namespace cusan
