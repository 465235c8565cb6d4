// Each function has a section of its own, so every sequence of the table starts at zero, and only a relocation says
// whose it is. That is why addr2line cannot read it. The format is that of DWARF 2 to 4, with one more
// operation for inlined calls.
#include "runtime/observer/lines.h"

#include "runtime/observer/cubin.h"

namespace cusan::observer {

/// One unit of the table.
class Lines::Program {
 public:
  Program(Lines& lines, Reader& in, const std::map<size_t, std::string>& symbols, std::string_view names)
      : lines_(lines), in_(in), symbols_(symbols), names_(names), firstFile_(lines.files_.size()) {}

  void run(size_t end) {
    if (!readHeader()) return;
    while (in_.at < end) step();
  }

 private:
  enum Opcode : uint8_t {
    kExtended,
    kCopy,
    kAdvance,
    kAdvanceLine,
    kSetFile,
    kSetColumn,
    kAdvanceFar = 8,
    kAdvanceFixed
  };
  enum Extended : uint8_t { kEndSequence = 1, kSetAddress, kInlinedCall = 0x90 };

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
    if (in_.at + sizeof firstName_ == start) firstName_ = in_.take<uint32_t>();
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
      case kSetColumn:
        row_.column = static_cast<uint32_t>(in_.number());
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
    if (opcode == kInlinedCall) {
      row_.caller = static_cast<size_t>(in_.number());
      row_.function = Reader(names_, firstName_ + in_.number()).text();
    }
    in_.at = end;
  }

  void emit() {
    // ptxas does not count a row that repeats the one before.
    if (rows_ != nullptr && (rows_->empty() || rows_->back() != row_)) rows_->push_back(row_);
  }

  Lines& lines_;
  Reader& in_;
  const std::map<size_t, std::string>& symbols_;
  std::string_view names_;
  uint32_t firstName_ = 0;
  size_t firstFile_;
  uint64_t unit_ = 1;
  int lineBase_ = 0;
  int lineRange_ = 0;
  /// How many each standard opcode takes.
  std::vector<uint8_t> operands_;
  Row row_{0, firstFile_, 1};
  std::vector<Row>* rows_ = nullptr;
};

Lines::Lines(std::string_view cubin, std::string_view section) {
  const Elf elf(cubin);
  const size_t index = cubin.starts_with(ELFMAG) ? elf.indexOf(section) : 0;
  if (index == 0) return;
  const std::string_view table = elf.contents(elf.section(index));
  const auto symbols = elf.relocationsOf(index);
  for (Reader in(table); in.at < table.size();) {
    const auto length = in.take<uint32_t>();
    const size_t end = std::min(table.size(), in.at + length);
    Program(*this, in, symbols, elf.contents(".debug_str")).run(end);
    in.at = end;
  }
}

const Lines::Row* Lines::rowAt(const std::string& mangledName, uint64_t offset) const {
  const auto function = rows_.find(mangledName);
  if (function == rows_.end()) return nullptr;
  const auto next = std::ranges::upper_bound(function->second, offset, {}, &Row::offset);
  return next != function->second.begin() ? &*std::prev(next) : nullptr;
}

Lines::Place Lines::at(const std::string& mangledName, uint64_t offset) const {
  const Row* row = rowAt(mangledName, offset);
  return row != nullptr && row->file < files_.size() ? Place{files_[row->file], row->line} : Place{};
}

}  // namespace cusan::observer
