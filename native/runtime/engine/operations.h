// What reports say about a piece of work. Stored once for each place in the program, however often it runs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "runtime/common/token.h"
#include "runtime/report/stack.h"

namespace cusan {

struct Frame;

struct StreamName {
  enum class Kind : uint8_t { None, Default, PerThread, Created, Request };
  Kind kind = Kind::None;
  int device = 0;
  uint32_t number = 0;

  auto operator<=>(const StreamName&) const = default;
};

/// How the bytes of an access are known.
enum class Basis : uint8_t {
  /// From the call's arguments, a formula, or by watching this very launch.
  Exact,
  /// From watching launches like it.
  Reused,
  /// They are some of these, and no report may rest on that.
  Bounded,
  /// Likewise, but only until the launch has been watched.
  Provisional,
};

/// What the engine tells the place that launches a kernel, so that it knows when to watch its launches again.
struct Lookout {
  /// Its launches have shared an allocation with work that nothing orders them with.
  bool contended = false;
  /// How many of its next launches must be watched.
  uint32_t looksDue = 0;
  /// How often a launch touched other bytes than those like it had.
  uint32_t surprises = 0;
  /// How often one touched the same.
  uint32_t agreements = 0;
};

/// What is learnt of an operation later, and is no part of what tells it from others.
struct Afterthought {
  /// What may have ended it unseen. Host code's races with it are undecided from then on.
  const char* unseenWait = nullptr;

  bool operator==(const Afterthought&) const { return true; }
};

/// Its pointers must last as long as the process.
struct Operation {
  const Stack* stack = nullptr;
  /// The call or the kernel.
  const char* name = "";
  bool kernel = false;
  /// Counted from 1.
  uint32_t argument = 0;
  /// `None` for an access that the calling thread makes itself.
  StreamName stream{};
  Basis basis = Basis::Exact;
  /// If not 0: it touches some of that many bytes, so a report needs the other end to cover them all.
  uint64_t someOf = 0;
  /// Its bytes are reused, though the launch reads data that may have led it elsewhere.
  bool dataMayDiffer = false;
  /// A copy or a set, which may well write the values that were there before.
  bool copies = false;
  /// Set if its bytes come from watching.
  Lookout* lookout = nullptr;
  /// One of the kernel's lines that make the access, if that is known.
  const Frame* line = nullptr;
  /// Its call tends to wait for it, but need not.
  bool oftenWaits = false;
  /// The `__device__` variable that a kernel uses by name.
  const char* variable = nullptr;
  /// The number of the executable graph that it is a node of, counted from 1.
  uint32_t graph = 0;
  /// Its index there, if it is provisional.
  uint32_t node = 0;
  mutable Afterthought later{};

  bool operator==(const Operation&) const = default;
};

class Operations {
 public:
  static constexpr uint32_t kCapacity = 1 << 20;

  /// Nothing once the table is full.
  std::optional<uint32_t> idOf(const Operation& operation) {
    auto& recent = recent_[(Hash()(operation) * kGoldenRatio) >> (64 - kRecentBits)];
    if (recent != nullptr && recent->first == operation) return recent->second;
    if (ids_.size() == kCapacity && !ids_.contains(operation)) return std::nullopt;
    const auto [it, added] = ids_.try_emplace(operation, static_cast<uint32_t>(ids_.size()));
    if (added) byId_[it->second] = &it->first;
    recent = &*it;
    return it->second;
  }

  /// Safe from any thread: entries never move or change.
  const Operation& operator[](uint32_t id) const { return *byId_[id]; }

 private:
  struct Hash {
    size_t operator()(const Operation& it) const {
      const uint64_t numbers = it.argument + (uint64_t{it.stream.number} << 16) + (uint64_t{it.graph} << 40);
      return (((reinterpret_cast<uintptr_t>(it.stack) * 31) + reinterpret_cast<uintptr_t>(it.name)) * 31) + numbers;
    }
  };

  static constexpr int kRecentBits = 12;

  std::unordered_map<Operation, uint32_t, Hash> ids_;
  /// Spares the table's division, and two of its three loads from memory.
  std::array<const std::pair<const Operation, uint32_t>*, 1 << kRecentBits> recent_{};
  std::array<const Operation*, kCapacity> byId_{};
};

}  // namespace cusan
