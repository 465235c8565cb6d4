// OpenMP's runtime orders its threads in ways that ThreadSanitizer cannot see. LLVM's Archer tells it of them, but the
// runtime seldom finds Archer by itself. So this offers it, through OpenMP's interface for tools.
#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <utility>

#include "runtime/common/driver.h"
#include "runtime/report/records.h"

namespace cusan {
namespace {

/// How `ompt_start_tool_result_t` begins.
struct Tool {
  int (*initialize)(void* lookup, int device, void* data);
};

using Start = Tool* (*)(unsigned version, const char* runtime);

decltype(Tool::initialize) initializeArcher;

/// Archer asks the user for an option unless it sees it. That option would also hide what libraries do to a stream's
/// buffers, so a suppression in lifetime.cpp does its work, for OpenMP's runtime alone.
int initializeQuietly(void* lookup, int device, void* data) {
  constexpr const char* kVariable = "TSAN_OPTIONS";
  const char* given = std::getenv(kVariable);
  const std::string before = given != nullptr ? given : "";
  setenv(kVariable, "ignore_noninstrumented_modules=1", 1);
  const int result = initializeArcher(lookup, device, data);
  given != nullptr ? setenv(kVariable, before.c_str(), 1) : unsetenv(kVariable);
  return result;
}

Tool* startArcher(unsigned version, const char* runtime) {
  // The user has chosen a tool.
  if (std::getenv("OMP_TOOL_LIBRARIES") != nullptr) return nullptr;
  const std::string symbolizer = CUSAN_LLVM_SYMBOLIZER;
  void* archer = dlopen((symbolizer.substr(0, symbolizer.rfind('/')) + "/../lib/libarcher.so").c_str(), RTLD_LAZY);
  if (archer == nullptr) archer = dlopen("libarcher.so", RTLD_LAZY);
  if (archer == nullptr) {
    writeNote(
        "OpenMP's barriers cannot be seen without libarcher.so, so races between its threads may be false. Put "
        "that file of LLVM's (in Debian's libomp-dev) on LD_LIBRARY_PATH.");
    return nullptr;
  }
  Tool* tool = reinterpret_cast<Start>(realDlsym(archer, "ompt_start_tool"))(version, runtime);
  if (tool != nullptr) initializeArcher = std::exchange(tool->initialize, initializeQuietly);
  return tool;
}

}  // namespace
}  // namespace cusan

/// Weak, for a program that is a tool itself.
extern "C" [[gnu::weak]] void* ompt_start_tool(unsigned version, const char* runtime) {
  return cusan::startArcher(version, runtime);
}
