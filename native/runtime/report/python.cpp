#include "runtime/report/python.h"

#include <link.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <ctime>

#include "runtime/report/python_objects.h"
#include "runtime/report/records.h"

// Null outside Python. None of them needs the interpreter's lock.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] const char* Py_GetVersion();
[[gnu::weak, gnu::visibility("default")]] int Py_IsInitialized();
[[gnu::weak, gnu::visibility("default")]] void* PyGILState_GetThisThreadState();
[[gnu::weak, gnu::visibility("default")]] void* PyInterpreterState_Main();
[[gnu::weak, gnu::visibility("default")]] void* PyInterpreterState_ThreadHead(void* interpreter);
[[gnu::weak, gnu::visibility("default")]] extern char PyCode_Type;
}

namespace cusan::python {
namespace {

constexpr Layout kUnknown{};
constinit std::atomic<const Layout*> layout = nullptr;
constinit std::atomic<uintptr_t> codeBegin = 0, codeEnd = 0;

constinit Interned<ScriptFrame, 1 << 17> lines;
constinit Interned<Script, 1 << 18> scripts;

int findInterpreter(dl_phdr_info* module, size_t, void*) {
  for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    const uintptr_t start = module->dlpi_addr + segment.p_vaddr;
    if (segment.p_type != PT_LOAD || reinterpret_cast<uintptr_t>(&Py_GetVersion) - start >= segment.p_memsz) continue;
    codeBegin = start;
    codeEnd = start + segment.p_memsz;
    return 1;
  }
  return 0;
}

const Layout* findLayout() {
  const std::string_view version = Py_GetVersion();
  const auto* found = std::ranges::find_if(
      kLayouts, [&](const Layout& it) { return version.starts_with(Text<8>() << "3." << it.minor << "."); });
  const bool known = found != kLayouts.end() && version.find("free-threading") == std::string_view::npos;
  dl_iterate_phdr(findInterpreter, nullptr);
  if (layout.exchange(known ? found : &kUnknown) == nullptr && !known) {
    writeNote(Words() << "Stacks show no Python frames: CuSan reads those of CPython 3.10 to 3.14 with the GIL, and "
                      << "this is " << version.substr(0, version.find(" (")) << ".");
  }
  return layout;
}

/// Remembers the line of each instruction that was met lately. Code that is compiled anew again and again takes the
/// place of older entries, and adds no more than its new lines.
class LineCache {
 public:
  const ScriptFrame* get(uint64_t key, auto describe) {
    Slot& slot = slots_[key % slots_.size()];
    const ScriptFrame* line = slot.line.load(std::memory_order_acquire);
    // Two threads may write a slot at once, and then its words do not agree.
    if ((slot.check.load(std::memory_order_relaxed) ^ reinterpret_cast<uintptr_t>(line)) == key) return line;
    const ScriptFrame frame = describe();
    line = lines.get(mix(mix(mix(0, frame.line), frame.file.data()), frame.function.data()), [&] { return frame; });
    slot.line.store(line, std::memory_order_release);
    slot.check.store(key ^ reinterpret_cast<uintptr_t>(line), std::memory_order_relaxed);
    return line;
  }

 private:
  struct Slot {
    std::atomic<const ScriptFrame*> line;
    std::atomic<uint64_t> check;
  };
  std::array<Slot, 1 << 15> slots_{};
};
constinit LineCache lineCache;

class Frames {
 public:
  /// Adds a thread's frames, up to `limit` in all.
  template <typename Memory>
  void read(const Objects<Memory>& objects, uintptr_t thread, size_t limit = kDepth) {
    uintptr_t frame = objects.topFrame(thread);
    for (size_t steps = 0; frame != 0 && size_ < limit && steps < 4 * kDepth; ++steps) {
      const auto place = objects.placeOf(frame);
      frame = place.caller;
      if (place.code == 0 || objects.typeOf(place.code) != reinterpret_cast<uintptr_t>(&PyCode_Type)) continue;
      add(lineCache.get(mix(objects.identityOf(place.code), place.offset), [&] { return objects.describe(place); }));
    }
  }

  void add(const ScriptFrame* frame) {
    if (frame == nullptr || size_ == kDepth) return;
    frames_[size_++] = frame;
    hash_ = mix(hash_, frame);
  }

  [[nodiscard]] std::span<const ScriptFrame* const> all() const { return {frames_.data(), size_}; }
  [[nodiscard]] const Script* intern() const {
    return size_ == 0 ? nullptr : scripts.get(hash_, [&] { return Script{lastingCopy(all())}; });
  }

 private:
  static constexpr size_t kDepth = 96;
  std::array<const ScriptFrame*, kDepth> frames_;
  size_t size_ = 0;
  uint64_t hash_ = 0;
};

/// The newest first.
void eachThread(const Objects<OthersMemory>& objects, auto visit) {
  constexpr size_t kMostThreads = 1024;
  auto thread = reinterpret_cast<uintptr_t>(PyInterpreterState_ThreadHead(PyInterpreterState_Main()));
  for (size_t seen = 0; thread != 0 && seen < kMostThreads; thread = objects.nextThread(thread), ++seen) visit(thread);
}

/// The Python thread that was last found waiting in backward(), until it uses CUDA itself. A count tells when it did.
constinit std::atomic<uintptr_t> waitingThread = 0;
constinit std::atomic<uint64_t> waitsEnded = 0;

/// What a thread of PyTorch's autograd engine knows of the Python thread that it works for.
class Worker {
 public:
  /// Null on any other thread.
  const Script* employer(const Layout& is, uintptr_t self) {
    if (!isAutograd()) return nullptr;
    // The search takes system calls, so it is made once for each burst of work.
    constexpr int64_t kPause = 1'000'000;
    const uint64_t ended = waitsEnded;
    if (ended != waitsEnded_ || now() - lastCall_ > kPause) script_ = search(is, self);
    waitsEnded_ = ended;
    lastCall_ = now();
    return script_;
  }

 private:
  static int64_t now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
  }

  static bool waitsForEngine(const ScriptFrame& frame) {
    return frame.file.find("/torch/autograd/") != std::string_view::npos &&
           (frame.function.ends_with("backward") || frame.function == "grad");
  }

  static const Script* search(const Layout& is, uintptr_t self) {
    const int error = errno;
    const Objects<OthersMemory> objects(is);
    const Script* found = nullptr;
    // With nested calls of backward(), the oldest thread made the outermost.
    eachThread(objects, [&](uintptr_t thread) {
      Frames top;
      if (thread != self) top.read(objects, thread, 1);
      if (top.all().empty() || !waitsForEngine(*top.all()[0])) return;
      Frames frames;
      frames.read(objects, thread);
      waitingThread = thread;
      found = frames.intern();
    });
    errno = error;
    return found;
  }

  /// A thread may call CUDA a few times before it names itself.
  bool isAutograd() {
    constexpr int kAsked = 8;
    if (autograd_ || asked_ == kAsked) return autograd_;
    ++asked_;
    std::array<char, 17> name{};
    syscall(SYS_prctl, PR_GET_NAME, name.data());
    return autograd_ = std::string_view(name.data()).starts_with("pt_autograd_");
  }

  bool autograd_ = false;
  int asked_ = 0;
  const Script* script_ = nullptr;
  uint64_t waitsEnded_ = 0;
  int64_t lastCall_ = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Worker worker;

}  // namespace

const Script* currentScript() {
  if (&Py_IsInitialized == nullptr || Py_IsInitialized() == 0) return nullptr;
  const Layout* is = layout.load(std::memory_order_acquire);
  if (is == nullptr) is = findLayout();
  if (is == &kUnknown) return nullptr;

  Frames frames;
  const auto self = reinterpret_cast<uintptr_t>(PyGILState_GetThisThreadState());
  if (self != 0) frames.read(Objects<OwnMemory>(*is), self);
  if (self != 0 && waitingThread.load(std::memory_order_relaxed) == self) {
    waitingThread = 0;
    ++waitsEnded;
  }
  const Script* employer = worker.employer(*is, self);
  if (employer == nullptr) return frames.intern();
  if (frames.all().empty()) return employer;
  for (const ScriptFrame* frame : employer->frames) frames.add(frame);
  return frames.intern();
}

const Script* mainThreadsScript() {
  const Layout* is = layout.load(std::memory_order_acquire);
  if (is == nullptr || is == &kUnknown || Py_IsInitialized() == 0) return nullptr;
  const Objects<OthersMemory> objects(*is);
  uintptr_t oldest = 0;
  eachThread(objects, [&](uintptr_t thread) { oldest = thread; });
  Frames frames;
  if (oldest != 0) frames.read(objects, oldest);
  return frames.intern();
}

Range interpreterCode() { return {codeBegin.load(std::memory_order_relaxed), codeEnd.load(std::memory_order_relaxed)}; }

}  // namespace cusan::python
