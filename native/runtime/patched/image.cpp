#include "runtime/patched/image.h"

#include "runtime/patched/assembler.h"

namespace cusan::patched {

Image probeImage(const void* original, uint32_t architecture, const Choice& checks) {
  constexpr uint32_t kOldest = 70;
  if (architecture < kOldest) return {.failure = "its GPU is older than sm_70"};
  if (signaturesOfProbes() == nullptr)
    return {.failure = "libCusan.so was built without nvcc. Install it, or set CUDA_HOME"};
  Image image{.sites = std::make_shared<SiteTable>()};
  Contents contents = contentsOf(original, architecture, image.sites->locations);
  Probed probed = rewrite(std::move(contents), *signaturesOfProbes(), checks, *image.sites);
  image.failure = probed.failure;
  if (!probed.units.empty()) image.cubin = assemble(probed, architecture, image.failure);
  if (image.cubin.empty()) return {.failure = image.failure};
  image.kernels = std::move(probed.kernels);
  image.needsStack = probed.needsStack;
  image.skipsShared = probed.skipsShared;
  return image;
}

}  // namespace cusan::patched
