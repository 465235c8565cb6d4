// Numbers a module's sites, and writes the note that tells the host where each is. See runtime/device/abi.h.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>

#include "pass/probes/events.h"

namespace cusan::probes {

/// An instruction that touches memory unseen.
struct Omission {
  const llvm::DILocation* location;
  std::string instruction;
  bool onlyReads;
};

std::vector<Omission> omissionsOf(llvm::ArrayRef<Event> events);

class SiteTable {
 public:
  /// Unrolled copies of an access share a number.
  uint32_t addSite(const llvm::Instruction& at, const Access& access);
  uint32_t addKernel(const llvm::Function& kernel, unsigned marks);
  void addOmissions(uint32_t kernel, llvm::ArrayRef<Omission> omissions);
  void addCall() { intern(others_, "C"); }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  using Numbers = llvm::StringMap<uint32_t>;

  uint32_t intern(Numbers& numbers, const llvm::Twine& line);
  uint32_t textNumber(llvm::StringRef text);
  uint32_t frameNumber(const llvm::DILocation* location);
  bool isIntended(const llvm::DILocation* location);
  bool isMarked(const llvm::DIFile* file, unsigned line);

  std::string text_;
  Numbers texts_;
  Numbers frames_;
  Numbers sites_;
  Numbers others_;
  llvm::DenseMap<const llvm::DIFile*, llvm::SmallVector<unsigned>> markedLines_;
};

}  // namespace cusan::probes
