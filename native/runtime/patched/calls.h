// Writes the PTX that calls the probes of probes.cu.
#pragma once

#include <functional>
#include <utility>

#include "runtime/patched/events.h"

namespace cusan::patched {

/// A function's pointer to its thread's state, which is null where nothing is checked, and whether it is not.
inline constexpr Text kThread = "%cusan_thread";
inline constexpr Text kChecking = "%cusan_checking";
/// The same for its launch's row in the stream detector's table.
inline constexpr Text kRow = "%cusan_row";
inline constexpr Text kNoting = "%cusan_noting";
/// Every function takes those two first.
inline constexpr Text kParameters = ".param .b64 cusan_thread, .param .b64 cusan_row";
inline constexpr Text kContext = "__cusan_context";

/// What the probes take, as their own PTX says.
class Signatures {
 public:
  explicit Signatures(Text probes);

  /// That of PTX, which is the newest that their toolkit knows.
  [[nodiscard]] Text version() const { return version_; }
  /// For a unit that calls them.
  [[nodiscard]] const std::string& declarations() const { return declarations_; }
  /// The bits of each parameter.
  [[nodiscard]] const std::vector<uint32_t>& of(Text probe) const { return parameters_.at(std::string(probe)); }

 private:
  std::string version_;
  std::string declarations_;
  std::map<std::string, std::vector<uint32_t>> parameters_;
};

/// For one function.
class Calls {
 public:
  using Numbering = std::function<uint32_t(const Event&, const ptx::Access&)>;

  /// `traits` are those of every kernel that runs the function, as far as they are known.
  Calls(const Module& module, const Function& function, const Signatures& signatures, device::Traits traits,
        Numbering siteOf)
      : module_(module), function_(function), signatures_(signatures), traits_(traits), siteOf_(std::move(siteOf)) {}

  /// The start of a kernel that is checked, or of one that is not, or of any other function.
  std::string begin(bool isChecked, const ptx::Texts& flags);
  void setFlag(const Event& event);
  /// The probes that look for races, and those that note global memory for the stream detector.
  void check(const Event& event);
  void note(const Event& event);
  /// What the events added since the last time put before and after their line.
  std::string takeBefore() { return std::exchange(before_, {}); }
  std::string takeAfter() { return std::exchange(after_, {}); }

 private:
  using Operand = ptx::Operand;

  void addAccess(const Event& event, const ptx::Access& access, Operand guard);
  void addAsynchronous(const ptx::Access& access, const Operand& site, const Operand& guard);
  void addStep(const Event& event, const Operand& guard);
  [[nodiscard]] Text probeFor(const ptx::Access& access) const;
  [[nodiscard]] std::string variantOf(Text probe) const;

  /// Returns the statement. Arguments are converted to what the probe takes, and those that are missing are zeros.
  std::string call(const Operand& guard, Text probe, const std::vector<Operand>& arguments, Text result = "");
  /// The same with the thread's state first.
  std::string probe(const Operand& guard, Text name, std::vector<Operand> arguments, Text result = "");
  /// A new register, which `opcode` computes before the line.
  Operand compute(uint32_t bits, Text opcode, std::initializer_list<Text> operands);
  Operand newRegister(uint32_t bits);
  [[nodiscard]] uint32_t bitsOf(Text operand) const;
  Operand converted(Text operand, uint32_t bits);
  Operand both(const Operand& guard, Text predicate);
  Operand guardOf(const Event& event, Text enabled);
  /// Also narrows the guard to the lanes that make the access.
  Operand pointerOf(const ptx::Access& access, Operand& guard);
  Operand sizeOf(const ptx::Access& access);
  Operand generic(const ptx::Address& address);
  Operand folded(const ptx::Access& access);

  const Module& module_;
  const Function& function_;
  const Signatures& signatures_;
  device::Traits traits_;
  Numbering siteOf_;
  const Line* line_ = nullptr;
  /// The bits of the registers made here.
  std::map<Operand, uint32_t, std::less<>> own_;
  std::string before_;
  std::string after_;
};

}  // namespace cusan::patched
