#include "runtime/report/stack.h"

#include "runtime/report/interned.h"
#include "runtime/report/modules.h"
#include "runtime/report/python.h"
#include "runtime/report/records.h"
#include "runtime/report/unwind.h"

namespace cusan {
namespace {

constinit Interned<Stack, 1 << 18> stacks;
constinit std::atomic_flag overflowed;
constexpr Stack kUnknown;

const Stack* intern(std::span<const uintptr_t> pcs, const Script* script) {
  uint64_t hash = mix(0, script);
  // A sum, so that no frame's product waits for the last.
  for (uint64_t seed = 0; const uintptr_t pc : pcs) hash += mix(seed += kGoldenRatio, pc);
  if (const Stack* stack = stacks.get(hash, [&] { return Stack{lastingCopy(pcs), script}; })) return stack;
  if (!overflowed.test_and_set()) writeNote("CuSan's table of stacks is full. Work from new places has no stack.");
  return &kUnknown;
}

/// The interpreter's own frames say nothing, and change as it specializes a loop.
Range endOfWalk(const Script* script) { return script == nullptr ? Range{} : python::interpreterCode(); }

bool isInOpenMp(uintptr_t pc) {
  const std::string_view name = moduleOf(pc).name();
  return name.starts_with("libgomp") || name.starts_with("libomp") || name.starts_with("libiomp");
}

}  // namespace

const Stack* Stacks::here() {
  const Script* script = python::currentScript();
  std::array<uintptr_t, Stack::kDepth> pcs;
  return intern(unwind(pcs, endOfWalk(script)), script);
}

const Stack* Stacks::scriptHere() {
  const Script* script = python::currentScript();
  return script == nullptr ? here() : intern({}, script);
}

const Stack* Stacks::interruptedAt(uintptr_t pc) {
  const Script* script = python::currentScript();
  std::array<uintptr_t, Stack::kDepth> pcs;
  const auto native = unwindInterrupted(pc, pcs, endOfWalk(script));
  // PyTorch spreads an operation on a large tensor over OpenMP's threads.
  if (script == nullptr && std::ranges::any_of(native, isInOpenMp)) script = python::mainThreadsScript();
  return intern(native, script);
}

}  // namespace cusan
