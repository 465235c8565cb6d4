#include "runtime/kernels/codes.h"

#include <cxxabi.h>

#include <cstring>
#include <mutex>

#include "runtime/common/driver.h"
#include "runtime/engine/streams.h"
#include "runtime/patched/image_uses.h"

namespace cusan {
namespace {

std::optional<std::vector<Parameter>> parametersOf(void* handle, bool isKernel) {
  constexpr Result kPastTheLast = 1;
  void* ask = isKernel ? CUSAN_DRIVER(cuKernelGetParamInfo) : CUSAN_DRIVER(cuFuncGetParamInfo);
  for (std::vector<Parameter> parameters;;) {
    Parameter next;
    const Result result = callDriver(ask, handle, parameters.size(), &next.offset, &next.size);
    if (result != 0) return result == kPastTheLast ? std::optional(parameters) : std::nullopt;
    parameters.push_back(next);
  }
}

/// `extra` is a list of keys and values.
std::string_view bufferIn(void* const* extra) {
  constexpr uintptr_t kPointer = 1;
  constexpr uintptr_t kSize = 2;
  const char* start = nullptr;
  size_t size = 0;
  for (; *extra != nullptr; extra += 2) {
    const auto key = reinterpret_cast<uintptr_t>(extra[0]);
    if (key == kPointer) start = static_cast<const char*>(extra[1]);
    if (key == kSize) size = *static_cast<const size_t*>(extra[1]);
  }
  return {start, start != nullptr ? size : 0};
}

LibcVector<uint64_t> wordsFor(size_t bytes) { return LibcVector<uint64_t>((bytes + 7) / 8); }

}  // namespace

Loaded Code::loaded() const {
  Loaded found{handle};
  if (isKernel && callDriver(CUSAN_DRIVER(cuKernelGetFunction), &found.function, handle) != 0) return {};
  return callDriver(CUSAN_DRIVER(cuFuncGetModule), &found.module, found.function) == 0 ? found : Loaded{};
}

Range Code::variable(const char* symbol) const {
  uintptr_t start = 0;
  size_t size = 0;
  if (isKernel && owner != nullptr) {
    callDriver(CUSAN_DRIVER(cuLibraryGetGlobal), &start, &size, owner, symbol);
  } else {
    callDriver(CUSAN_DRIVER(cuModuleGetGlobal_v2), &start, &size, loaded().module, symbol);
  }
  return {start, start + size};
}

std::optional<LibcVector<uint64_t>> Code::pack(void* const* arguments, void* const* extra) const {
  if (arguments == nullptr && extra != nullptr) {
    const std::string_view buffer = bufferIn(extra);
    auto words = wordsFor(buffer.size());
    buffer.copy(reinterpret_cast<char*>(words.data()), buffer.size());
    return words;
  }
  if (!parameters || (arguments == nullptr && !parameters->empty())) return std::nullopt;
  auto words = wordsFor(parameters->empty() ? 0 : parameters->back().offset + parameters->back().size);
  for (const auto& [offset, size] : *parameters)
    std::memcpy(reinterpret_cast<char*>(words.data()) + offset, *arguments++, size);
  return words;
}

Codes& Codes::instance() {
  // Never destroyed: programs call CUDA from static constructors and destructors.
  static auto* codes = new Codes;
  return *codes;
}

void Codes::registered(const void* registration) {
  const std::scoped_lock hold(lock_);
  notes_.add(registration);
}

void Codes::loaded(void* owner, const void* image) {
  const std::scoped_lock hold(lock_);
  images_[owner] = image;
}

void Codes::madeFrom(void* module, void* library) {
  const std::scoped_lock hold(lock_);
  if (const auto it = images_.find(library); it != images_.end()) images_[module] = it->second;
}

void Codes::unloaded(void* owner) {
  const std::scoped_lock hold(lock_);
  images_.erase(owner);
  // Those of no known owner may be its own too. They are asked for again.
  std::erase_if(entries_,
                [&](const auto& entry) { return entry.second.owner == owner || entry.second.owner == nullptr; });
}

void Codes::named(void* handle, void* owner, const char* mangledName, Kind kind) {
  const std::scoped_lock hold(lock_);
  Entry& entry = entries_[handle];
  if (entry.owner != owner || entry.mangledName != mangledName) entry = {mangledName, owner, kind};
}

void Codes::sameAs(void* function, void* kernel) {
  const std::scoped_lock hold(lock_);
  const auto it = entries_.find(kernel);
  if (it == entries_.end() || function == kernel) return;
  const Entry& known = it->second;
  Entry& entry = entries_[function];
  if (entry.owner != known.owner || entry.mangledName != known.mangledName) entry = {known.mangledName, known.owner};
}

std::optional<Codes::Entry> Codes::inquire(void* handle) {
  const char* name = nullptr;
  void* module = nullptr;
  if (handle == nullptr) return std::nullopt;
  if (callDriver("cuFuncGetModule", &module, handle) == 0) {
    callDriver("cuFuncGetName", &name, handle);
    return Entry{name != nullptr ? name : "of unknown name"};
  }
  if (callDriver("cuKernelGetName", &name, handle) != 0) return std::nullopt;
  return Entry{name, nullptr, Kind::Kernel};
}

Code* Codes::find(void* handle) {
  std::unique_lock hold(lock_);
  const auto it = entries_.find(handle);
  if (it != entries_.end() && it->second.code != nullptr) return it->second.code;
  auto entry = it != entries_.end() ? std::optional(it->second) : std::nullopt;
  hold.unlock();
  if (!entry) entry = inquire(handle);
  if (!entry) return nullptr;
  const bool isKernel = entry->kind == Kind::Kernel;
  auto code =
      std::make_unique<Code>(Code{shortName(entry->mangledName), entry->mangledName, handle, isKernel, entry->owner});
  code->parameters = parametersOf(handle, isKernel);
  hold.lock();
  const auto image = images_.find(entry->owner);
  code->formulas = notes_.find(image != images_.end() ? image->second : nullptr, entry->mangledName);
  hold.unlock();
  const bool isKnown = code->formulas != nullptr && !code->formulas->callsOut;
  code->unwatched = isKnown ? code->formulas->unwatched : patched::unwatchedOf(*code);
  hold.lock();
  Entry& kept = entries_.try_emplace(handle, *entry).first->second;
  if (kept.code == nullptr) kept.code = code.release();
  return kept.code;
}

bool Codes::anyFormulas() {
  const std::scoped_lock hold(lock_);
  return notes_.any();
}

void addVariable(Allocations& allocations, Range range, const char* mangledName, Space space) {
  const Allocation* known = allocations.findWhole(range.begin);
  if (range.size() == 0 || (known != nullptr && known->range == range)) return;
  // Never freed: a report may name a variable after its library is unloaded.
  const bool isMangled = std::string_view(mangledName).starts_with("_Z");
  const char* name = isMangled ? abi::__cxa_demangle(mangledName, nullptr, nullptr, nullptr) : nullptr;
  allocations.add({.range = range,
                   .space = space,
                   .variable = name != nullptr ? name : strdup(mangledName),
                   .device = Streams::currentDevice()});
}

}  // namespace cusan
