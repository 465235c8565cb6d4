// Storage for what lasts as long as the process. It takes no lock and never calls malloc, so it serves signal
// handlers, ThreadSanitizer's reports and the child of a fork alike.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>

#include "runtime/common/token.h"

namespace cusan {

/// Zeroed and aligned for any pointer. Null once the process has had its share.
void* lastingBytes(size_t size);

/// A copy with a zero after it. Empty if there is no room.
template <typename T>
std::span<const T> lastingCopy(std::span<const T> items) {
  auto* copy = static_cast<T*>(lastingBytes(items.size_bytes() + sizeof(T)));
  if (copy == nullptr) return {};
  for (size_t i = 0; i < items.size(); ++i) copy[i] = items[i];
  return {copy, items.size()};
}

/// One copy of each text, with a zero after it.
std::string_view lastingText(std::string_view text);

inline uint64_t mix(uint64_t hash, uint64_t value) {
  const __uint128_t product = static_cast<__uint128_t>(hash ^ value ^ 0x2545F4914F6CDD1DULL) * kGoldenRatio;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}
inline uint64_t mix(uint64_t hash, const void* pointer) { return mix(hash, reinterpret_cast<uintptr_t>(pointer)); }
uint64_t mix(uint64_t hash, std::string_view text);

/// At most `Capacity` values, each under a key that is unique or a 64-bit hash. None ever moves or goes.
template <typename T, size_t Capacity>
class Interned {
 public:
  [[nodiscard]] const T* find(uint64_t key) const {
    const Entry*& recent = recent_[home(key) % recent_.size()];
    const Entry* entry = __atomic_load_n(&recent, __ATOMIC_ACQUIRE);
    if (entry != nullptr && entry->key == key) return &entry->value;
    for (size_t slot = home(key);; slot = (slot + 1) % kSlots) {
      entry = __atomic_load_n(&slots_[slot], __ATOMIC_ACQUIRE);
      if (entry == nullptr) return nullptr;
      if (entry->key != key) continue;
      __atomic_store_n(&recent, entry, __ATOMIC_RELEASE);
      return &entry->value;
    }
  }

  /// The value under `key`, which `make()` gives if there is none yet. Null if the table is full.
  const T* get(uint64_t key, auto make) {
    if (const T* known = find(key)) return known;
    void* room = size_.fetch_add(1, std::memory_order_relaxed) < Capacity ? lastingBytes(sizeof(Entry)) : nullptr;
    if (room == nullptr) return nullptr;
    const Entry* mine = new (room) Entry{key, make()};
    for (size_t slot = home(key);; slot = (slot + 1) % kSlots) {
      const Entry* other = nullptr;
      if (__atomic_compare_exchange_n(&slots_[slot], &other, mine, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        other = mine;
      if (other->key == key) return &other->value;
    }
  }

 private:
  struct Entry {
    uint64_t key;
    T value;
  };
  static constexpr size_t kSlots = 2 * Capacity;
  static size_t home(uint64_t key) { return ((key * kGoldenRatio) >> 32) % kSlots; }

  /// Not std::atomic: clang gives up on running so many constructors at compile time.
  std::array<const Entry*, kSlots> slots_{};
  /// Those that were found last. In `slots_` each lies in a page of its own, and costs a miss of the TLB.
  mutable std::array<const Entry*, 1024> recent_{};
  std::atomic<size_t> size_ = 0;
};

}  // namespace cusan
