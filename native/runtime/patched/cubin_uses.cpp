// Finds unwatched uses in machine code. NVIDIA does not publish its encoding: these numbers are what ptxas writes for
// sm_70 to sm_121, and a test holds them against it.
#include <set>
#include <span>

#include "runtime/observer/cubin.h"
#include "runtime/patched/image_uses.h"

namespace cusan::patched {
namespace {

/// The banks of constant memory that hold a launch's arguments, and the `__constant__` variables.
constexpr uint64_t kArgumentBank = 0;
constexpr uint64_t kVariableBank = 3;

struct Instruction {
  static constexpr uint64_t kBranch = 0x947;
  /// Loads of a constant into uniform registers, before sm_100 and since.
  static constexpr uint64_t kOldLoad = 0xab9;
  static constexpr uint64_t kLoad = 0x7ac;

  uint64_t low;
  uint64_t high;

  [[nodiscard]] uint64_t bits(unsigned first, unsigned count) const {
    return (first < 64 ? low >> first : high >> (first - 64)) & ((uint64_t{1} << count) - 1);
  }
  /// The operation, and in the top three bits the form of its operands.
  [[nodiscard]] uint64_t opcode() const { return bits(0, 12); }
  [[nodiscard]] bool isIn(uint64_t first, uint64_t last) const { return bits(0, 9) >= first && bits(0, 9) <= last; }
  [[nodiscard]] bool isPredicated() const { return bits(12, 4) != 7; }
  [[nodiscard]] bool readsBank(uint64_t bank) const {
    return (bits(9, 3) == 3 || bits(9, 3) == 5) && bits(54, 5) == bank;
  }

  [[nodiscard]] std::optional<UnwatchedUse> use() const {
    using Of = UnwatchedUse::Of;
    if (isIn(0x160, 0x167) || isIn(0x16c, 0x16d)) return {{Of::Texture}};
    if (isIn(0x197, 0x19a)) return {{Of::Surface}};
    if (isIn(0x19b, 0x19e)) return {{Of::Surface, Direction::Write}};
    if (isIn(0x19f, 0x1a0)) return {{Of::Surface, Direction::Atomic}};
    if (isIn(0x1b4, 0x1b6)) return {{Of::TensorMap, isIn(0x1b4, 0x1b4) ? Direction::Read : Direction::Write}};
    return std::nullopt;
  }

  [[nodiscard]] bool usesObject() const { return isIn(0x160, 0x16d) || isIn(0x197, 0x1a0); }
  [[nodiscard]] bool loadsUniform() const { return opcode() == kOldLoad || opcode() == kLoad; }
  /// Others than loads are taken to write a pair.
  [[nodiscard]] bool mayWriteUniform(uint64_t number) const {
    const uint64_t count = loadsUniform() ? uint64_t{1} << (std::max<uint64_t>(bits(73, 3), 4) - 4) : 2 - bits(16, 1);
    return (loadsUniform() || isIn(0x80, 0xcf) || isIn(0x1c2, 0x1c4)) && number - bits(16, 8) < count;
  }
  /// Where in the bank of the arguments that register's value is from, or 0.
  [[nodiscard]] uint64_t sourceOf(uint64_t number) const {
    const bool isIndexed = opcode() == kLoad && bits(24, 8) != 0xff;
    if (!loadsUniform() || isIndexed || !readsBank(kArgumentBank)) return 0;
    return (opcode() == kLoad ? bits(37, 17) : bits(38, 16)) + (4 * (number - bits(16, 8)));
  }
};

class MachineCode {
 public:
  MachineCode(std::string_view text, uint32_t architecture)
      : isUnderstood_(architecture >= 70 && architecture < 130), code_(text.size() / sizeof(Instruction)) {
    text.copy(reinterpret_cast<char*>(code_.data()), code_.size() * sizeof(Instruction));
    if (std::ranges::none_of(code_, [](const Instruction& it) { return it.usesObject(); })) return;
    for (size_t at = 0; at < code_.size(); ++at) {
      const Instruction& it = code_[at];
      if (it.opcode() != Instruction::kBranch) continue;
      const uint64_t words = architecture < 90 ? it.bits(34, 30) : (it.bits(34, 22) << 8) | it.bits(16, 8);
      branchesTo_.emplace(at + 1 + (static_cast<int32_t>(words << 2) / int32_t{sizeof(Instruction)}), at);
    }
  }

  /// `arguments` is where they begin in their bank, or 0 if this is no kernel.
  [[nodiscard]] UnwatchedUses uses(uint64_t arguments) const {
    if (!isUnderstood_) return usesOfAnyObject();
    UnwatchedUses uses;
    for (size_t at = 0; at < code_.size(); ++at) {
      auto use = code_[at].use();
      if (!use) continue;
      for (const uint64_t place : use->hasHandle() ? placesOfHandle(at) : std::set<uint64_t>{0}) {
        const bool isArgument = arguments != 0 && place >= arguments;
        use->parameter = isArgument ? std::optional(0U) : std::nullopt;
        use->offset = isArgument ? place - arguments : 0;
        if (std::ranges::find(uses, *use) == uses.end()) uses.push_back(*use);
      }
    }
    return uses;
  }

  [[nodiscard]] bool readsVariables() const {
    return !isUnderstood_ ||
           std::ranges::any_of(code_, [](const Instruction& it) { return it.readsBank(kVariableBank); });
  }

 private:
  /// In the bank of the arguments, with 0 for anywhere else. An instruction names such a place or a uniform register.
  [[nodiscard]] std::set<uint64_t> placesOfHandle(size_t user) const {
    const Instruction& it = code_[user];
    if (it.bits(91, 1) == 0) return {it.bits(54, 5) == kArgumentBank ? 4 * it.bits(40, 14) : 0};
    const uint64_t number = it.bits(40, 8);
    std::set<uint64_t> places;
    std::set<size_t> seen;
    for (std::vector pending{user}; !pending.empty();) {
      const size_t at = pending.back();
      pending.pop_back();
      if (!seen.insert(at).second) continue;
      const bool writes = code_[at].mayWriteUniform(number);
      if (writes) places.insert(code_[at].sourceOf(number));
      if (writes && !code_[at].isPredicated()) continue;
      if (at > 0) pending.push_back(at - 1);
      for (auto [from, end] = branchesTo_.equal_range(at); from != end; ++from) pending.push_back(from->second);
    }
    return places.empty() ? std::set<uint64_t>{0} : places;
  }

  bool isUnderstood_;
  std::vector<Instruction> code_;
  std::multimap<size_t, size_t> branchesTo_;
};

/// Goes by the numbers of symbols.
class Functions {
 public:
  Functions(std::string_view cubin, uint32_t architecture)
      : elf_(cubin), symbols_(elf_.section(elf_.indexOf(".symtab"))) {
    const std::string_view table = elf_.contents(symbols_);
    const size_t variables = elf_.indexOf(".nv.constant3");
    for (uint32_t number = 0; number < table.size() / sizeof(Elf64_Sym); ++number) {
      const auto symbol = observer::Reader(table, number * sizeof(Elf64_Sym)).take<Elf64_Sym>();
      if (variables != 0 && symbol.st_shndx == variables && symbol.st_size > 0)
        constants_.push_back({.variable = nameOf(number)});
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF || symbol.st_value != 0) continue;
      const MachineCode code(elf_.contents(elf_.section(symbol.st_shndx)), architecture);
      const bool isKernel = (symbol.st_other & kEntry) != 0;
      // Finding a kernel's attributes takes a search, which few need.
      UnwatchedUses uses = code.uses(0);
      if (isKernel && !uses.empty()) uses = code.uses(argumentsOf(number));
      bodies_[number] = {std::move(uses), isKernel, code.readsVariables()};
    }
    readCalls();
  }

  [[nodiscard]] UsesByKernel ofKernels() const {
    UsesByKernel all;
    for (const auto& [number, body] : bodies_) {
      UnwatchedUses uses = body.isKernel ? usesFrom(number) : UnwatchedUses();
      if (!uses.empty()) all[nameOf(number)] = std::move(uses);
    }
    return all;
  }

 private:
  static constexpr uint8_t kEntry = 0x10;
  /// Is called by whatever calls through a pointer, and calls whatever has its address taken.
  static constexpr uint32_t kPointer = 0;

  struct Body {
    UnwatchedUses uses;
    bool isKernel;
    bool readsVariables;
  };

  [[nodiscard]] std::string nameOf(uint32_t number) const { return elf_.symbol(symbols_, number); }

  [[nodiscard]] uint64_t argumentsOf(uint32_t kernel) const {
    constexpr uint8_t kPlaceOfArguments = 0x0a;
    const auto found = observer::attributesIn(elf_.contents(".nv.info." + nameOf(kernel)), kPlaceOfArguments);
    return found.empty() ? 0 : found[0][1] & 0xffff;
  }

  /// The section has lists of pairs, each under a negative number.
  void readCalls() {
    constexpr int32_t kAddressTaken = -2;
    constexpr int32_t kCallsThroughPointer = -3;
    const std::string_view pairs = elf_.contents(".nv.callgraph");
    int32_t list = 0;
    for (observer::Reader in(pairs); in.at < pairs.size();) {
      const auto [function, other] = in.take<std::array<int32_t, 2>>();
      if (other < 0) {
        list = other;
      } else if (list == kAddressTaken) {
        calls_.emplace(kPointer, function);
      } else {
        calls_.emplace(function, list == kCallsThroughPointer ? kPointer : other);
      }
    }
  }

  /// With those of all that it calls or launches.
  [[nodiscard]] UnwatchedUses usesFrom(uint32_t kernel) const {
    UnwatchedUses uses;
    bool readsVariables = false;
    Launches launches;
    std::set seen{kernel};
    for (std::vector pending{kernel}; !pending.empty();) {
      const uint32_t function = pending.back();
      pending.pop_back();
      for (auto [call, end] = calls_.equal_range(function); call != end; ++call) {
        if (seen.insert(call->second).second) pending.push_back(call->second);
      }
      const auto body = bodies_.find(function);
      if (function != kernel) launches.meet(nameOf(function), body != bodies_.end() && body->second.isKernel);
      if (body == bodies_.end() && allocatesOnHeap(nameOf(function))) uses.push_back({UnwatchedUse::Of::Heap});
      if (body == bodies_.end()) continue;
      readsVariables |= body->second.readsVariables;
      for (const UnwatchedUse& use : body->second.uses)
        uses.push_back(function == kernel ? use : UnwatchedUse{use.of, use.direction});
    }
    if (readsVariables) uses.insert(uses.end(), constants_.begin(), constants_.end());
    if (launches.areUnknown()) uses.push_back({UnwatchedUse::Of::Anything});
    return uses;
  }

  observer::Elf elf_;
  Elf64_Shdr symbols_;
  UnwatchedUses constants_;
  std::map<uint32_t, Body> bodies_;
  std::multimap<uint32_t, uint32_t> calls_;
};

}  // namespace

UsesByKernel usesInCubin(std::string_view cubin, uint32_t architecture) {
  return Functions(cubin, architecture).ofKernels();
}

}  // namespace cusan::patched
