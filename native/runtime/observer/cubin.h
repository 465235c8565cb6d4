// Reads the sections of a cubin, which is an ELF file, whatever its bytes are.
#pragma once

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cusan::observer {

/// Reads zeros past the end.
class Reader {
 public:
  explicit Reader(std::string_view bytes, size_t at = 0) : bytes_(bytes), at(at) {}

  template <typename T>
  T take() {
    T value{};
    if (at <= bytes_.size() && sizeof value <= bytes_.size() - at) std::memcpy(&value, &bytes_[at], sizeof value);
    at += sizeof value;
    return value;
  }

  int64_t number(bool isSigned = false) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 63;) {
      const auto byte = take<uint8_t>();
      value |= uint64_t{byte & 0x7FU} << shift;
      shift += 7;
      if ((byte & 0x80) != 0) continue;
      if (isSigned && (byte & 0x40) != 0) value |= UINT64_MAX << shift;
      break;
    }
    return static_cast<int64_t>(value);
  }

  std::string text() {
    std::string letters;
    while (const char letter = take<char>()) letters += letter;
    return letters;
  }

 private:
  std::string_view bytes_;

 public:
  size_t at;
};

class Elf {
 public:
  explicit Elf(std::string_view bytes) : bytes_(bytes), header_(Reader(bytes).take<Elf64_Ehdr>()) {}

  [[nodiscard]] Elf64_Shdr section(size_t index) const {
    return Reader(bytes_, header_.e_shoff + (index * sizeof(Elf64_Shdr))).take<Elf64_Shdr>();
  }
  [[nodiscard]] std::string_view contents(const Elf64_Shdr& section) const {
    return bytes_.substr(std::min<size_t>(section.sh_offset, bytes_.size()), section.sh_size);
  }
  [[nodiscard]] size_t sections() const { return header_.e_shnum; }
  [[nodiscard]] std::string nameOf(size_t index) const {
    return Reader(contents(section(header_.e_shstrndx)), section(index).sh_name).text();
  }
  [[nodiscard]] size_t indexOf(std::string_view name) const {
    for (size_t index = 1; index < sections(); ++index) {
      if (nameOf(index) == name) return index;
    }
    return 0;
  }
  /// Empty if there is no such section.
  [[nodiscard]] std::string_view contents(std::string_view name) const { return contents(section(indexOf(name))); }

  [[nodiscard]] std::string symbol(const Elf64_Shdr& symbols, size_t index) const {
    const auto entry = Reader(contents(symbols), index * sizeof(Elf64_Sym)).take<Elf64_Sym>();
    return Reader(contents(section(symbols.sh_link)), entry.st_name).text();
  }

  /// The symbols that a section refers to, by where it does.
  [[nodiscard]] std::map<size_t, std::string> relocationsOf(size_t target) const {
    std::map<size_t, std::string> names;
    for (size_t index = 1; index < header_.e_shnum; ++index) {
      const Elf64_Shdr table = section(index);
      if ((table.sh_type != SHT_REL && table.sh_type != SHT_RELA) || table.sh_info != target) continue;
      const size_t step = table.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
      for (size_t at = 0; at < contents(table).size(); at += step) {
        const auto entry = Reader(contents(table), at).take<Elf64_Rel>();
        names[entry.r_offset] = symbol(section(table.sh_link), ELF64_R_SYM(entry.r_info));
      }
    }
    return names;
  }

 private:
  std::string_view bytes_;
  Elf64_Ehdr header_;
};

/// Empty if the image is no cubin. Like the driver, it trusts the sizes in the header.
inline std::string_view cubinAt(const void* image) {
  const auto* start = static_cast<const char*>(image);
  if (std::strncmp(start, ELFMAG, SELFMAG) != 0) return {};
  Elf64_Ehdr header;
  std::memcpy(&header, start, sizeof header);
  return {start, std::max(header.e_shoff + (size_t{header.e_shnum} * header.e_shentsize),
                          header.e_phoff + (size_t{header.e_phnum} * header.e_phentsize))};
}

/// The first two words of each attribute of that kind, in a `.nv.info` section.
inline std::vector<std::array<uint32_t, 2>> attributesIn(std::string_view section, uint8_t kind) {
  constexpr uint8_t kSized = 4;
  std::vector<std::array<uint32_t, 2>> found;
  for (Reader in(section); in.at < section.size();) {
    const auto [format, attribute] = in.take<std::array<uint8_t, 2>>();
    const auto size = in.take<uint16_t>();
    if (format != kSized) continue;
    if (attribute == kind) found.push_back(Reader(section, in.at).take<std::array<uint32_t, 2>>());
    in.at += size;
  }
  return found;
}

}  // namespace cusan::observer
