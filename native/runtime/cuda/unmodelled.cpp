// Calls whose accesses or order are not modelled. They order nothing and invent nothing: where they could have raced,
// the run is incomplete.
#include "runtime/cuda/unmodelled.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"

namespace cusan {
namespace {

void queueUnmodelled(Context& cusan, CUstream stream) {
  Work work = unmodelled(cusan);
  cusan->enqueue(cusan.stream(stream), std::move(work));
}

/// Not even its stream is known.
void unknownCall(Context& cusan) {
  if (!cusan.forward()) return;
  count(Counter::CallsNotUnderstood);
  const std::string_view name = cusan.origin.call;
  if (name.starts_with("cuGraph")) return cusan->graphs().distrustAll();
  writeGap(Gap::UncheckedWork, Words() << "The program called a form of " << name << " that CuSan does not know.");
}

constexpr size_t kSpares = 128;
std::array<Hook, kSpares> spares;
SilentLock sparesLock;

template <size_t Index>
CUresult spareStub(CUSAN_WORDS(Word)) {
  return dispatch(spares[Index], {CUSAN_WORDS()});
}

constexpr auto kSpareStubs = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array{spareStub<Index>...};
}(std::make_index_sequence<kSpares>());

}  // namespace

Work unmodelled(Context& cusan) {
  count(Counter::CallsNotUnderstood);
  return {.unchecked = cusan->noteOnce(std::string(cusan.origin.call) + " is not modelled.")};
}

bool looksLikeWork(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (has("Get") || has("Notification") || name.starts_with("cuGraphics")) return false;
  if (name.starts_with("cuGraph")) {
    return !has("Attribute") && (has("Add") || has("Set") || has("Remove") || has("Instantiate"));
  }
  return has("Async") || name.starts_with("cuLaunch") || name.starts_with("cuMemcpy") || name.starts_with("cuMemset");
}

void* unmodelledStubFor(std::string_view stem, void* real, bool otherVersion) {
  if (!otherVersion && !looksLikeWork(stem)) return real;
  const std::scoped_lock hold(sparesLock);
  auto* spare = std::ranges::find_if(spares, [&](const Hook& it) { return it.real == real || it.real == nullptr; });
  if (spare == spares.end()) return real;
  auto* stub = kSpareStubs[static_cast<size_t>(spare - spares.begin())];
  if (spare->real == nullptr) {
    *spare = {strndup(stem.data(), stem.size()), reinterpret_cast<void (*)()>(stub), resolveInDriver};
    spare->rule = unknownCall;
    spare->real = real;
  }
  return reinterpret_cast<void*>(stub);
}

// clang-format off
CUSAN_AFTER(PTSZ, cuMemBatchDecompressAsync, (Word, Word, Word, Word, CUstream stream), queueUnmodelled(cusan, stream))
CUSAN_AFTER(PTSZ, cuMemDiscardBatchAsync, (Word, Word, Word, Word, CUstream stream), queueUnmodelled(cusan, stream))
CUSAN_AFTER(PTSZ, cuMemDiscardAndPrefetchBatchAsync, (Word, Word, Word, Word, Word, Word, Word, CUstream stream),
            queueUnmodelled(cusan, stream))
CUSAN_AFTER(PLAIN, cuLaunchGridAsync, (Word, Word, Word, CUstream stream), queueUnmodelled(cusan, stream))
CUSAN_AFTER(PLAIN, cuLaunchGrid, (), queueUnmodelled(cusan, nullptr))
CUSAN_AFTER(PLAIN, cuLaunch, (), queueUnmodelled(cusan, nullptr))
CUSAN_AROUND(PLAIN, cuLaunchCooperativeKernelMultiDevice, (), unknownCall(cusan))

// These change no data, but a wait for their stream also waits for what they wait for.
CUSAN_AFTER(PTSZ, cuMemPrefetchAsync, (Word, Word, Word, CUstream stream), cusan->enqueue(cusan.stream(stream), {}))
CUSAN_AFTER(PTSZ, cuMemPrefetchAsync_v2, (Word, Word, Word, Word, CUstream stream),
            cusan->enqueue(cusan.stream(stream), {}))
CUSAN_AFTER(PTSZ, cuMemPrefetchBatchAsync, (Word, Word, Word, Word, Word, Word, Word, CUstream stream),
            cusan->enqueue(cusan.stream(stream), {}))
CUSAN_AFTER(PTSZ, cuStreamAttachMemAsync, (CUstream stream), cusan->enqueue(cusan.stream(stream), {}))
CUSAN_AFTER(PTSZ, cuMemMapArrayAsync, (Word, Word, CUstream stream), cusan->enqueue(cusan.stream(stream), {}))
CUSAN_AFTER(PTSZ, cuSignalExternalSemaphoresAsync, (Word, Word, Word, CUstream stream),
            cusan->enqueue(cusan.stream(stream), {}))
CUSAN_AFTER(PTSZ, cuWaitExternalSemaphoresAsync, (Word, Word, Word, CUstream stream),
            cusan->enqueue(cusan.stream(stream), {.waitsUnseen = cusan.origin.call}))
// clang-format on

}  // namespace cusan
