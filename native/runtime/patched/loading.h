// With CUSAN_KERNELS, a program that was not rebuilt has its modules' PTX given probes as they are loaded. The runtime
// that is linked into rebuilt programs has absent.cpp in place of this.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace cusan {
struct Code;
struct Frame;
}  // namespace cusan

namespace cusan::patched {

/// Loads what it is given in place of the program's image or path. Returns the CUmodule or CUlibrary, or null.
using Load = std::function<void*(const void*)>;

void loadImage(const void* image, const Load& load);
/// `bytes` are what the file holds.
void loadFile(const char* path, const std::string& bytes, const Load& load);
void madeFrom(void* module, void* library);
void unloaded(void* owner);

/// Before a kernel is launched or put in a graph: turns its probes on in the current context, or says why it has none.
void prepare(const Code* code);

/// Probed code notes its own accesses for the stream detector, with a site in place of each instruction's address. This
/// gives a site's line, which lasts as long as the process. Null for other code, or if there is no line.
const Frame* lineAt(const Code& code, uint64_t site);

}  // namespace cusan::patched
