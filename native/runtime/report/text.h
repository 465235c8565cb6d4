// Reports are written from inside ThreadSanitizer, where allocating can deadlock. These containers never allocate.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string_view>

namespace cusan {

struct Hex {
  uint64_t value;
};

/// Text that is cut off at its capacity.
template <size_t Capacity>
class Text {
 public:
  Text& operator<<(std::string_view text) {
    for (const char letter : text.substr(0, Capacity - size_)) letters_[size_++] = letter;
    return *this;
  }
  Text& operator<<(std::integral auto number) { return digits(number, 10); }
  Text& operator<<(Hex number) { return (*this << "0x").digits(number.value, 16); }

  operator std::string_view() const { return {letters_.data(), size_}; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool full() const { return size_ == Capacity; }
  void clear() { size_ = 0; }

 private:
  Text& digits(std::integral auto number, int base) {
    std::array<char, 24> buffer{};
    return *this << std::string_view(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number, base).ptr);
  }

  std::array<char, Capacity> letters_{};
  size_t size_ = 0;
};

using Words = Text<400>;

/// Decimal, or hexadecimal after "0x". Zero if it is neither.
template <typename T>
T toNumber(std::string_view digits) {
  const bool hex = digits.starts_with("0x");
  T number = 0;
  std::from_chars(digits.begin() + (hex ? 2 : 0), digits.end(), number, hex ? 16 : 10);
  return number;
}

/// A short list. Callers stay within its capacity.
template <typename T, size_t Capacity>
class Few {
 public:
  T& add() { return items_[size_++]; }
  T& operator[](size_t index) { return items_[index]; }
  const T& operator[](size_t index) const { return items_[index]; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool full() const { return size_ == Capacity; }
  void clear() { size_ = 0; }
  [[nodiscard]] const T* begin() const { return items_.data(); }
  [[nodiscard]] const T* end() const { return items_.data() + size_; }

 private:
  std::array<T, Capacity> items_{};
  size_t size_ = 0;
};

}  // namespace cusan
