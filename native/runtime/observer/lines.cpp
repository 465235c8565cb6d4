// Each function has a section of its own, so every sequence of the table starts at zero, and only a relocation says
// whose it is. That is why addr2line cannot read it. The format is that of DWARF 2 to 4.
#include "runtime/observer/lines.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

namespace cusan::observer {
namespace {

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
  [[nodiscard]] size_t indexOf(std::string_view name) const {
    const std::string_view names = contents(section(header_.e_shstrndx));
    for (size_t index = 1; index < header_.e_shnum; ++index) {
      if (Reader(names, section(index).sh_name).text() == name) return index;
    }
    return 0;
  }

  /// The symbols that a section refers to, by where it does.
  [[nodiscard]] std::map<size_t, std::string> relocationsOf(size_t target) const {
    std::map<size_t, std::string> names;
    for (size_t index = 1; index < header_.e_shnum; ++index) {
      const Elf64_Shdr table = section(index);
      if ((table.sh_type != SHT_REL && table.sh_type != SHT_RELA) || table.sh_info != target) continue;
      const Elf64_Shdr symbols = section(table.sh_link);
      const size_t step = table.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
      for (size_t at = 0; at < contents(table).size(); at += step) {
        const auto entry = Reader(contents(table), at).take<Elf64_Rel>();
        const auto symbol = Reader(contents(symbols), ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym)).take<Elf64_Sym>();
        names[entry.r_offset] = Reader(contents(section(symbols.sh_link)), symbol.st_name).text();
      }
    }
    return names;
  }

 private:
  std::string_view bytes_;
  Elf64_Ehdr header_;
};

}  // namespace

/// One unit of the table.
class Lines::Program {
 public:
  Program(Lines& lines, Reader& in, const std::map<size_t, std::string>& symbols)
      : lines_(lines), in_(in), symbols_(symbols), firstFile_(lines.files_.size()) {}

  void run(size_t end) {
    if (!readHeader()) return;
    while (in_.at < end) step();
  }

 private:
  enum Opcode : uint8_t { kExtended, kCopy, kAdvance, kAdvanceLine, kSetFile, kAdvanceFar = 8, kAdvanceFixed };
  enum Extended : uint8_t { kEndSequence = 1, kSetAddress };

  bool readHeader() {
    const auto version = in_.take<uint16_t>();
    const auto length = in_.take<uint32_t>();
    const size_t start = in_.at + length;
    unit_ = in_.take<uint8_t>();
    in_.at += version >= 4 ? 2 : 1;
    lineBase_ = in_.take<int8_t>();  // NOLINT(bugprone-signed-char-misuse): it is a signed number.
    lineRange_ = in_.take<uint8_t>();
    operands_.resize(in_.take<uint8_t>());
    for (size_t opcode = 1; opcode < operands_.size(); ++opcode) operands_[opcode] = in_.take<uint8_t>();
    std::vector<std::string> folders{""};
    for (std::string folder; !(folder = in_.text()).empty();) folders.push_back(folder + "/");
    for (std::string name; !(name = in_.text()).empty(); in_.number(), in_.number()) {
      const auto folder = static_cast<size_t>(in_.number());
      lines_.files_.push_back((name[0] != '/' && folder < folders.size() ? folders[folder] : "") + name);
    }
    in_.at = start;
    return version <= 4 && lineRange_ != 0;
  }

  void step() {
    const auto opcode = in_.take<uint8_t>();
    const auto special = [&](int code) { return code - static_cast<int>(operands_.size()); };
    if (opcode >= operands_.size()) {
      row_.offset += unit_ * (special(opcode) / lineRange_);
      row_.line += lineBase_ + (special(opcode) % lineRange_);
      return emit();
    }
    switch (opcode) {
      case kExtended:
        return extended();
      case kCopy:
        return emit();
      case kAdvance:
        row_.offset += unit_ * in_.number();
        return;
      case kAdvanceLine:
        row_.line += in_.number(true);
        return;
      case kSetFile:
        row_.file = firstFile_ + in_.number() - 1;
        return;
      case kAdvanceFar:
        row_.offset += unit_ * (special(UINT8_MAX) / lineRange_);
        return;
      case kAdvanceFixed:
        row_.offset += in_.take<uint16_t>();
        return;
      default:
        for (uint8_t operand = 0; operand < operands_[opcode]; ++operand) in_.number();
    }
  }

  void extended() {
    const auto length = static_cast<uint32_t>(in_.number());
    const size_t end = in_.at + length;
    const auto opcode = in_.take<uint8_t>();
    if (opcode == kEndSequence) row_ = {0, firstFile_, 1};
    if (opcode == kSetAddress) {
      const auto symbol = symbols_.find(in_.at);
      rows_ = symbol != symbols_.end() ? &lines_.rows_[symbol->second] : nullptr;
      row_.offset = in_.take<uint64_t>();
    }
    in_.at = end;
  }

  void emit() {
    if (rows_ != nullptr) rows_->push_back(row_);
  }

  Lines& lines_;
  Reader& in_;
  const std::map<size_t, std::string>& symbols_;
  size_t firstFile_;
  uint64_t unit_ = 1;
  int lineBase_ = 0;
  int lineRange_ = 0;
  /// How many each standard opcode takes.
  std::vector<uint8_t> operands_;
  Row row_{0, firstFile_, 1};
  std::vector<Row>* rows_ = nullptr;
};

Lines::Lines(std::string_view cubin) {
  const Elf elf(cubin);
  const size_t index = cubin.starts_with(ELFMAG) ? elf.indexOf(".debug_line") : 0;
  if (index == 0) return;
  const std::string_view table = elf.contents(elf.section(index));
  const auto symbols = elf.relocationsOf(index);
  for (Reader in(table); in.at < table.size();) {
    const auto length = in.take<uint32_t>();
    const size_t end = std::min(table.size(), in.at + length);
    Program(*this, in, symbols).run(end);
    in.at = end;
  }
}

Lines::Place Lines::at(const std::string& mangledName, uint64_t offset) const {
  const auto function = rows_.find(mangledName);
  if (function == rows_.end()) return {};
  const auto next = std::ranges::upper_bound(function->second, offset, {}, &Row::offset);
  if (next == function->second.begin() || std::prev(next)->file >= files_.size()) return {};
  return {files_[std::prev(next)->file], std::prev(next)->line};
}

}  // namespace cusan::observer
