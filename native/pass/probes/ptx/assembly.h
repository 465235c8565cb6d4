// A piece of PTX with its operands. What its own registers hold is computed again, outside it.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

#include <optional>

#include "runtime/ptx/effects.h"

namespace cusan::probes {

/// Values are made before the call, and are null where they cannot be told. `at` is the index of the statement that
/// uses them.
class Assembly {
 public:
  /// A call to inline assembly.
  explicit Assembly(llvm::CallInst& call);
  /// A call that stands for `text`, in which `$0` is its first argument and `$result` its result.
  Assembly(llvm::CallInst& call, std::string text);
  Assembly(const Assembly&) = delete;
  Assembly& operator=(const Assembly&) = delete;

  [[nodiscard]] llvm::CallInst& call() const { return call_; }
  [[nodiscard]] const std::vector<ptx::Statement>& statements() const { return statements_; }
  llvm::IRBuilder<>& builder() { return builder_; }

  llvm::Value* integer(llvm::StringRef operand, unsigned bits, size_t at);
  llvm::Value* pointer(const ptx::Address& address, size_t at);
  /// Whether the statement runs.
  llvm::Value* guard(size_t at);
  /// Whether the wait succeeded, made before `next`, which follows the call.
  llvm::Value* success(size_t at, llvm::Instruction* next);

  [[nodiscard]] bool isPredicate(llvm::StringRef operand, size_t at) const;
  /// Whether anything reads the statement's result.
  [[nodiscard]] bool isResultUsed(size_t at) const;

 private:
  /// In whatever type it has.
  llvm::Value* valueOf(llvm::StringRef operand, size_t at);
  llvm::Value* heldBy(llvm::StringRef reg, size_t at);
  llvm::Value* resultOf(size_t at);
  llvm::Value* conversion(size_t at);
  llvm::Value* comparison(size_t at);
  /// For an instruction that has no effect, and gives the same result again.
  llvm::Value* repeat(llvm::Type* type, const llvm::Twine& text, llvm::StringRef constraints,
                      llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Value* inSpace(llvm::Value* address, llvm::StringRef space);

  [[nodiscard]] std::optional<size_t> targetOf(size_t branch) const;
  [[nodiscard]] bool shareLoop(size_t first, size_t last) const;

  llvm::CallInst& call_;
  llvm::IRBuilder<> builder_;
  std::string text_;
  std::vector<ptx::Statement> statements_;
  llvm::StringMap<llvm::Value*> inputs_;
  /// Each one's place in the call's result.
  llvm::StringMap<unsigned> outputs_;
};

}  // namespace cusan::probes
