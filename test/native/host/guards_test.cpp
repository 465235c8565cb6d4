// Drives the page guards with real faults. Runs the case that it is given, or lists them, and prints what went wrong.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <map>
#include <random>
#include <thread>

#include "engine.h"
#include "runtime/host/guards/instruction.h"
#include "runtime/host/guards/keys.h"

#define CHECK(condition) ((condition) ? void() : void(std::printf("line %d: %s\n", __LINE__, #condition)))
#define CASE(name)                                             \
  void name();                                                 \
  const bool name##Listed = cases.emplace(#name, name).second; \
  void name()

namespace {

using namespace cusan;
using namespace engine;
using enum Direction;

constexpr size_t kPage = 4096;
std::map<std::string, void (*)()> cases;

char* pinned(size_t size = 4 * kPage) {
  auto* data = static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  allocate(data, size, false);
  return data;
}

Range bytes(const void* start, size_t size) { return Range::of(start, size); }
template <typename T = char>
[[gnu::always_inline]] inline volatile T& at(char* address) {
  return *reinterpret_cast<volatile T*>(address);
}
bool quiet() { return races().empty() && gaps().empty(); }
bool oneRace(Direction direction, Range overlap, uint32_t line = 0) {
  const auto found = races();
  return found.size() == 1 && found[0].direction == direction && found[0].overlap == overlap &&
         (line == 0 || found[0].line == line);
}

/// Asks the system, which does not fault.
bool isReadable(const char* address) {
  char letter = 0;
  const iovec local{&letter, 1}, remote{const_cast<char*>(address), 1};
  return syscall(SYS_process_vm_readv, getpid(), &local, 1L, &remote, 1L, 0L) == 1;
}

int statusOf(auto child) {
  const pid_t process = fork();
  if (process == 0) _exit(child());
  int status = 0;
  waitpid(process, &status, 0);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

CASE(readsAndWrites) {
  char* data = pinned();
  queue(bytes(data, 100), Write);
  CHECK(at<int>(data + 8) == 0 && oneRace(Read, bytes(data + 8, 4), __LINE__));
  wait();
  queue(bytes(data, 100), Read);
  CHECK(at(data) == 0 && quiet());
  at<short>(data + 2) = 7, CHECK(oneRace(Write, bytes(data + 2, 2), __LINE__));
  wait(1);
  at(data) = 1, CHECK(oneRace(Write, bytes(data, 1)));
  wait();
  at(data) = 2;
  CHECK(at<short>(data + 2) == 7 && quiet());
}

CASE(neighbours) {
  char* data = pinned();
  queue(bytes(data + 101, 2), Write);
  queue(bytes(data + kPage + 2, 1), Write);
  for (int i = 0; i < 300; ++i) {
    if (i != 101 && i != 102) at(data + i) = static_cast<char>(at(data + i) + i);
  }
  at<int>(data + 97) = at<int>(data + 103);
  at<int>(data + kPage - 2) = 0x01020304;
  CHECK(quiet() && at(data + 99) == 105 && at(data + kPage + 1) == 1);
  at<long>(data + 94) = 1, CHECK(oneRace(Write, bytes(data + 101, 1)));
  CHECK(at<int>(data + kPage - 1) == 0x010203 && oneRace(Read, bytes(data + kPage + 2, 1)));
}

/// Against a plain model.
CASE(randomWork) {
  std::mt19937 chance(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  char* data = pinned();
  int racy = 0;
  for (int round = 0; round < 1000; ++round) {
    const size_t start = chance() % 5000, width = 1 + (chance() % 30), rows = 1 + (chance() % 99);
    const size_t pitch = 31 + (chance() % 40), offset = chance() % 9000;
    const Direction work = chance() % 2 == 0 ? Read : Write;
    const bool writes = chance() % 2 == 0;
    queue(Region(bytes(data + start, width)).repeated(rows, pitch), work);
    if (writes) at<long>(data + offset) = round;
    if (!writes) CHECK(at<long>(data + offset) != -1);
    bool shares = false;
    for (size_t i = std::max(offset, start); i < offset + 8; ++i) {
      shares = shares || ((i - start) % pitch < width && (i - start) / pitch < rows);
    }
    const size_t found = races().size();
    CHECK(found == (shares && (writes || work == Write) ? 1 : 0));
    racy += static_cast<int>(found);
    wait();
  }
  CHECK(racy > 50 && quiet());
}

CASE(stridedWork) {
  char* data = pinned(64 * kPage);
  queue(Region(bytes(data, 4)).repeated(1000, 8), Write);
  queue(Region(bytes(data + (8 * kPage), 8)).repeated(5, 10 * kPage), Write);
  using Vector = int __attribute__((vector_size(16), aligned(1)));
  for (int i = 0; i < 50; ++i) at<int>(data + 4 + (8L * i)) = i;
  const Vector odd = at<Vector>(data + 4);
  std::memset(data + (9 * kPage), 1, 9 * kPage);
  CHECK(odd[2] == 1 && quiet());
  CHECK(at(data + (18 * kPage) + 7) == 0 && oneRace(Read, bytes(data + (18 * kPage) + 7, 1)));
}

CASE(vectorsAndStrings) {
  char* data = pinned();
  const volatile size_t length = 1000;
  for (size_t size = 1; size < 300; size += 7) {
    for (char* text : {data + 2048 - size, data + kPage - size}) {
      std::memset(text, 'a', size - 1);
      text[size - 1] = 0;
      queue(bytes(text - 1024, 1024), Write);
      queue(bytes(text + size, 1024), Write);
      std::array<char, 300> copy{};
      std::memcpy(copy.data(), text, size);
      CHECK(std::strlen(text) == size - 1 && std::memchr(text, 'b', size) == nullptr);
      CHECK(std::strcmp(text, copy.data()) == 0 && std::memcmp(copy.data(), text, size) == 0);
      wait();
    }
  }
  CHECK(quiet());
  queue(bytes(data + 500, 1), Write);
  std::array<char, 1000> copy{};
  std::memcpy(copy.data(), data, length), CHECK(oneRace(Read, bytes(data + 500, 1), __LINE__));
  queue(bytes(data + kPage, 16), Write);
  const volatile int order = std::memcmp(data + kPage, copy.data() + 10, length / 100);
  CHECK(order == 0 && races().size() == 1);
}

#ifdef __x86_64__
void repeatMove(char* to, const char* from, size_t size) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

CASE(repeatedMoves) {
  char* data = pinned(8 * kPage);
  for (size_t i = 0; i < 4 * kPage; ++i) data[i] = static_cast<char>(i % 251);
  for (const size_t start : {0UL, 3 * kPage - 8, 4 * kPage, 7 * kPage - 4}) queue(bytes(data + start, 4), Write);
  const size_t size = (3 * kPage) - 12;
  repeatMove(data + (4 * kPage) + 7, data + 4, size);
  CHECK(quiet());
  std::vector<char> copy(3 * kPage);
  repeatMove(copy.data(), data + 4, size + 1), CHECK(oneRace(Read, bytes(data + 4 + size, 1)));
  wait();
  CHECK(std::memcmp(data + (4 * kPage) + 7, data + 4, size) == 0 && std::memcmp(copy.data(), data + 4, size) == 0);
}

CASE(faultsWithoutErrorCode) {
  // A sandbox's kernel gives none. Then a plain store is known by its opcode.
  ucontext_t context{};
  const std::array<uint8_t, 8> store = {0xC5, 0xFC, 0x11, 0x44, 0x88, 0x20};  // vmovups %ymm0, 32(%rax,%rcx,4)
  context.uc_mcontext.gregs[REG_RIP] = reinterpret_cast<greg_t>(store.data());
  context.uc_mcontext.gregs[REG_RAX] = 4000;
  context.uc_mcontext.gregs[REG_RCX] = 12;
  const auto operand = guards::Instruction::at(context, 4096).operands[0];
  CHECK(operand.direction == Write && (operand.range == Range{4080, 4112}));
}
#endif

CASE(atomics) {
  char* data = pinned();
  queue(bytes(data, 4), Atomic);
  __atomic_fetch_add(reinterpret_cast<int*>(data), 1, __ATOMIC_RELAXED);
  CHECK(quiet());
  CHECK(at<int>(data) == 1 && oneRace(Read, bytes(data, 4)));
}

CASE(systemCalls) {
  char* data = pinned();
  const int zeros = open("/dev/zero", O_RDONLY);
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  FILE* file = fdopen(dup(zeros), "r");
  queue(bytes(data, 16), Write);
  queue(bytes(data + (4 * kPage) - 16, 16), Write);
  const iovec part{data + 16, 100};
  const ssize_t between = (4 * kPage) - 32;
  CHECK(read(zeros, data + 16, between) == between && pread(zeros, data + 16, 8, 0) == 8 &&
        readv(zeros, &part, 1) == 100);
  CHECK(std::fread(data + 16, 1, between, file) == between && write(ends[0], data + 16, 50) == 50);
  // Only the bytes that arrive count.
  CHECK(recv(ends[1], data + 16, between + 16, 0) == 50 && quiet() && !isReadable(data));
  CHECK(read(zeros, data + 15, 9) == 9 && oneRace(Write, bytes(data + 15, 1), __LINE__));
  CHECK(send(ends[0], data, 4, 0) == 4 && oneRace(Read, bytes(data, 4), __LINE__));
  CHECK(read(-1, data, 4) == -1 && errno == EBADF && quiet());
}

CASE(fastLoops) {
  char* data = pinned();
  bool lingered = false;
  for (int round = 0; round < 2000; ++round) {
    queue(bytes(data, 8), Write);
    queue(bytes(data + kPage, kPage), Write);
    wait();
    lingered = lingered || !isReadable(data + kPage);
    CHECK(at(data) == 0);
  }
  CHECK(lingered && write(open("/dev/null", O_WRONLY), data, 2 * kPage) == 2 * kPage && quiet());
  queue(bytes(data, 8), Write);
  CHECK(at(data) == 0 && oneRace(Read, bytes(data, 1)));
  release(data, 4 * kPage);
  CHECK(isReadable(data) && isReadable(data + kPage));
}

CASE(moreLoopsThanKeys) {
  std::array<char*, 10> buffers{};
  for (char*& data : buffers) {
    data = pinned();
    for (int round = 0; round < 300; ++round) {
      queue(bytes(data, 8), Write);
      wait();
      CHECK(at(data) == 0);
    }
  }
  CHECK(quiet());
  queue(bytes(buffers.front(), 8), Write);
  queue(bytes(buffers.back(), 8), Write);
  CHECK(at(buffers.front()) == 0 && oneRace(Read, bytes(buffers.front(), 1)));
  CHECK(at(buffers.back()) == 0 && oneRace(Read, bytes(buffers.back(), 1)));
}

CASE(abandonedKeys) {
  guards::Keys keys;
  const Range old = bytes(pinned(kPage), kPage), busy = bytes(pinned(kPage), kPage);
  const bool hasKeys = keys.protect(old, guards::Protection::Open);
  CHECK(keys.abandoned().size() == 0);
  for (int round = 0; round < 300; ++round) keys.protect(busy, guards::Protection::Open);
  CHECK(keys.abandoned() == (hasKeys ? old : Range()));
}

CASE(longRace) {
  constexpr size_t kSize = 64 << 20;
  char* data = pinned(kSize);
  queue(bytes(data, kSize), Write);
  for (size_t i = 0; i < kSize; i += 64) at(data + i) = 1;
  CHECK(oneRace(Write, bytes(data, 1)) && gaps().empty());
}

CASE(registeredMemory) {
  alignas(kPage) static std::array<char, 3 * kPage> statics;
  allocate(statics.data() + 8, (3 * kPage) - 16, true);
  queue(bytes(statics.data() + kPage, 8), Read);
  at(statics.data() + kPage) = 1, CHECK(oneRace(Write, bytes(statics.data() + kPage, 1)) && gaps().empty());
  queue(bytes(statics.data() + 8, 8), Write);
  CHECK(isReadable(statics.data()) && gaps().find("shares a page") != std::string::npos);

  std::vector<char> large(1 << 20);
  allocate(large.data(), large.size(), true);
  queue(bytes(large.data(), large.size()), Write);
  CHECK(at(large.data()) == 0 && oneRace(Read, bytes(large.data(), 1)) && gaps().empty());
  release(large.data(), large.size());

  // As PyTorch aligns a tensor.
  auto* aligned = static_cast<char*>(std::aligned_alloc(64, 2 << 20));
  allocate(aligned, 2 << 20, true);
  queue(bytes(aligned, 2 << 20), Write);
  CHECK(at(aligned) == 0 && oneRace(Read, bytes(aligned, 1)) && gaps().empty());
  release(aligned, 2 << 20);
  std::free(aligned);

  alignas(kPage) std::array<char, kPage> local{};
  allocate(local.data(), kPage, true);
  queue(bytes(local.data(), kPage), Write);
  CHECK(isReadable(local.data()) && gaps().find("stack") != std::string::npos);

  auto* constant = static_cast<char*>(mmap(nullptr, kPage, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  allocate(constant, kPage, true);
  queue(bytes(constant, kPage), Read);
  wait();
  CHECK(quiet() && statusOf([&] { return at(constant) = 1, 0; }) == -SIGSEGV);
}

sigjmp_buf rescue;
int traps = 0;

int overflow(int depth) {
  std::array<char, 1000> room{};
  return depth < 0 ? 0 : overflow(depth + 1 + at(room.data())) + at(room.data());
}

CASE(programsHandlers) {
  const auto jump = [](int) { siglongjmp(rescue, 1); };
  std::signal(SIGSEGV, jump);
  char* data = pinned();
  queue(bytes(data, 8), Write);
  CHECK(std::signal(SIGSEGV, jump) == +jump);
  std::signal(SIGTRAP, [](int) { ++traps; });
  if (sigsetjmp(rescue, 1) == 0) CHECK(at(data + 8) == 0 && at(nullptr) != at(nullptr) && false);
  std::raise(SIGTRAP);
  CHECK(at(data + 8) == 0 && traps == 1 && quiet());

  // A report is made on a signal stack that could not hold it, and an overflow still reaches the handler.
  static std::array<char, 16 << 10> small;
  const stack_t stack{small.data(), 0, small.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = [](int) { _exit(3); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
  CHECK(at(data) == 0 && oneRace(Read, bytes(data, 1), __LINE__));
  CHECK(statusOf([] { return overflow(0); }) == 3);

  std::signal(SIGSEGV, SIG_DFL);
  CHECK(statusOf([] { return at(nullptr) + 0; }) == -SIGSEGV &&
        statusOf([] { return std::raise(SIGSEGV); }) == -SIGSEGV);
  mprotect(data + kPage, kPage, PROT_NONE);
  CHECK(statusOf([&] { return at(data + kPage) + 0; }) == -SIGSEGV);
}

char* shared = nullptr;

CASE(blockedSignals) {
  sigset_t all, now;
  sigfillset(&all);
  struct sigaction action{};
  action.sa_handler = [](int) { at(shared + 9) = 5; };
  action.sa_mask = all;
  sigaction(SIGUSR1, &action, nullptr);
  shared = pinned();
  queue(bytes(shared, 8), Write);
  std::raise(SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  std::thread([] { CHECK(at(shared + 9) == 5); }).join();
  CHECK(at(shared + 9) == 5 && quiet());
  sigprocmask(SIG_BLOCK, nullptr, &now);
  CHECK(sigismember(&now, SIGSEGV) == 1 && sigismember(&now, SIGUSR1) == 1);
}

CASE(forks) {
  char* data = pinned();
  queue(bytes(data, 8), Write);
  CHECK(statusOf([&] { return isReadable(data) && at(data) == 0 && quiet() ? 0 : 1; }) == 0);
  // NOLINTNEXTLINE(bugprone-command-processor): it is what is tested.
  CHECK(std::system("exit 0") == 0 && at(data) == 0 && oneRace(Read, bytes(data, 1)));
  // The symbolizer was no child of ours.
  CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
}

CASE(threads) {
  char* data = pinned();
  std::vector<std::thread> workers;
  workers.reserve(4);
  for (Lane lane = 0; lane < 4; ++lane) {
    workers.emplace_back([=] {
      char* mine = data + (64L * lane);
      for (int round = 0; round < 1500; ++round) {
        queue(bytes(mine, 64), round % 2 == 0 ? Read : Write, lane);
        wait(lane);
        at<int>(mine) = at<int>(mine) + 1;
      }
    });
  }
  for (auto& worker : workers) worker.join();
  CHECK(at<int>(data) == 1500 && at<int>(data + 192) == 1500 && quiet());
  queue(bytes(data, 8), Read);
  std::thread([&] { at(data) = 1; }).join();
  const auto found = races();
  CHECK(found.size() == 1 && found[0].thread != 0);
}

CASE(libraries) {
  char* data = pinned();
  queue(bytes(data, 4 * kPage), Write);
  if (const Unwatched call; true) std::memset(data, 1, 4 * kPage);
  CHECK(quiet() && !isReadable(data));
  if (const Unwatched call; true) Watcher::instance().lendAll(), CHECK(isReadable(data + kPage));
  accessInCall(bytes(data, 4), Read);
  CHECK(!isReadable(data + kPage) && oneRace(Read, bytes(data, 4)));
  wait();

  // Another rank must be able to read a large message.
  queue(bytes(data, 5000), Read, 1, StreamName::Kind::Request);
  queue(bytes(data + 5000, 5000), Write, 2, StreamName::Kind::Request);
  CHECK(isReadable(data + 4999) && !isReadable(data + 9000) && !gaps().empty());
}

CASE(bufferHandedOnByFunction) {
  shared = pinned(kPage);
  const auto run = [](HostFunction& function) {
    const auto read = [](void*) { CHECK(at(shared) == 0); };
    std::thread([&] { Watcher::instance().runHostFunction(function, read, nullptr); }).join();
  };
  HostFunction idle, first, second;
  queue(idle, 2);
  queue(bytes(shared, kPage), Write);
  queue(first, 0);
  run(first);
  queue(bytes(shared, kPage), Write, 1);
  queue(second, 1);
  run(second);
  CHECK(races().empty());
}

CASE(hostFunctions) {
  shared = pinned(256 * kPage);
  const auto run = [](HostFunction& function, void (*body)(void*)) {
    std::thread([&] { Watcher::instance().runHostFunction(function, body, nullptr); }).join();
  };
  HostFunction function;
  queue(bytes(shared, 256 * kPage), Write);
  queue(function, 0);
  queue(bytes(shared, 256 * kPage), Read);
  run(function, [](void*) {
    for (size_t i = 0; i < 256 * kPage; ++i) at(shared + i) = 1;
  });
  // The work before the function is over, and the work after it is not.
  CHECK(at(shared) == 1 && quiet());
  at(shared) = 2, CHECK(oneRace(Write, bytes(shared, 1)));

  // The host's wait does not order the function of another stream.
  queue(function, 1);
  wait();
  run(function, [](void*) { at(shared + 1) = 3; });
  const auto found = races();
  CHECK(found.size() == 1 && found[0].hostFunction && found[0].line == __LINE__ - 2);
  at(shared + 1) = 4;
  CHECK(quiet());
}

CASE(scatteredWork) {
  constexpr size_t kPieces = 40'000;
  char* data = pinned(2 * kPieces * kPage);
  for (size_t i = 0; i < kPieces; ++i) queue(bytes(data + (2 * i * kPage), 8), Write);
  // The process has mappings to spare.
  CHECK(!gaps().empty() && mprotect(pinned() + kPage, kPage, PROT_READ) == 0);
  wait();
  for (size_t i = 0; i < kPieces; i += 97) CHECK(isReadable(data + (2 * i * kPage)));
}

}  // namespace

int main(int count, char** words) {
  if (count == 2) return cases.at(words[1])(), 0;
  for (const auto& entry : cases) std::puts(entry.first.c_str());
  return 0;
}
