// What rebuilt programs have in place of the parts that read PTX. Their kernels got their probes from the compiler.
#include "runtime/patched/image_uses.h"
#include "runtime/patched/loading.h"

namespace cusan::patched {

void loadImage(const void* image, const Load& load) { load(image); }
void loadFile(const char* path, const std::string&, const Load& load) { load(path); }
void madeFrom(void*, void*) {}
void unloaded(void*) {}
void prepare(const Code*) {}
std::optional<UsesByKernel> usesInPtx(const void*, uint32_t) { return std::nullopt; }
const Frame* lineAt(const Code&, uint64_t) { return nullptr; }

}  // namespace cusan::patched
