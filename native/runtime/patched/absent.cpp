// loading.h for rebuilt programs, whose kernels got their probes from the compiler.
#include "runtime/patched/loading.h"

namespace cusan::patched {

void loadImage(const void* image, const Load& load) { load(image); }
void loadFile(const char* path, const Load& load) { load(path); }
void madeFrom(void*, void*) {}
void unloaded(void*) {}
void prepare(const Code*) {}
std::vector<UnwatchedRead> unwatchedReadsOf(const Code&) { return {}; }
const Frame* lineAt(const Code&, uint64_t) { return nullptr; }

}  // namespace cusan::patched
