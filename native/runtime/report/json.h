#pragma once

#include <string_view>

#include "runtime/report/text.h"

namespace cusan {

/// Writes one line of JSON. An empty key stands for none, as within an array.
class Json {
 public:
  void clear() {
    text_.clear();
    first_ = true;
  }

  Json& open(std::string_view key, std::string_view bracket) {
    name(key) << bracket;
    first_ = true;
    return *this;
  }
  Json& close(std::string_view bracket) {
    text_ << bracket;
    first_ = false;
    return *this;
  }

  Json& field(std::string_view key, std::integral auto number) {
    name(key) << number;
    return *this;
  }
  Json& field(std::string_view key, Hex number) { return field(key, Text<24>() << number); }
  Json& field(std::string_view key, std::string_view value) {
    name(key);
    quote(value);
    return *this;
  }
  /// `null`, `true` or `false`.
  Json& literal(std::string_view key, std::string_view word) {
    name(key) << word;
    return *this;
  }
  Json& optional(std::string_view key, std::string_view value) { return value.empty() ? *this : field(key, value); }
  Json& nullable(std::string_view key, std::string_view value) {
    return value.empty() ? literal(key, "null") : field(key, value);
  }

  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  using Line = Text<8 << 20>;

  Line& name(std::string_view key) {
    if (!first_) text_ << ",";
    first_ = false;
    if (key.empty()) return text_;
    quote(key);
    return text_ << ":";
  }

  void quote(std::string_view value) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    text_ << "\"";
    for (const char& letter : value) {
      const auto code = static_cast<unsigned char>(letter);
      if (code < ' ' || letter == '"' || letter == '\\') {
        text_ << "\\u00" << kDigits.substr(code >> 4, 1) << kDigits.substr(code & 15, 1);
      } else {
        text_ << std::string_view(&letter, 1);
      }
    }
    text_ << "\"";
  }

  Line text_;
  bool first_ = false;
};

}  // namespace cusan
