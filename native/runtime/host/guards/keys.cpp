#include "runtime/host/guards/keys.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace cusan::guards {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local bool usedHere = false;

constexpr std::array kPageRights = {PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};

/// Whether it succeeds. The program's errno stays as it is.
bool callSystem(auto... arguments) {
  const int error = errno;
  const bool done = syscall(arguments...) == 0;
  errno = error;
  return done;
}

/// Negative if there is none.
int newKey() {
#ifdef __x86_64__
  const int error = errno;
  const int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
  errno = error;
  return key;
#else
  return -1;
#endif
}

void setRights(int key, Protection protection) {
  constexpr std::array<unsigned, 3> kRights = {0, PKEY_DISABLE_WRITE, PKEY_DISABLE_ACCESS};
  pkey_set(key, kRights[static_cast<size_t>(protection)]);
}

}  // namespace

bool setProtection(Range pages, Protection protection, bool unkey) {
  const int rights = kPageRights[static_cast<size_t>(protection)];
  return (unkey && callSystem(SYS_pkey_mprotect, pages.begin, pages.size(), rights, 0)) ||
         callSystem(SYS_mprotect, pages.begin, pages.size(), rights);
}

bool Keys::wereUsedHere() { return usedHere; }

bool Keys::usableHere() {
  if (witness_ == 0) witness_ = newKey();
  if (witness_ < 0) return false;
  if (!std::exchange(usedHere, true)) setRights(witness_, Protection::Open);
  return pkey_get(witness_) == 0;
}

bool Keys::has(Range pages) const { return std::ranges::find(keys_, pages, &Key::pages) != keys_.end(); }

Range Keys::abandoned() const {
  constexpr uint64_t kLongAgo = 256;
  const auto* key = std::ranges::find_if(keys_, [&](const Key& it) {
    return it.pages.size() > 0 && it.thread == &usedHere && requests_ - it.lastRequest > kLongAgo;
  });
  return key == keys_.end() ? Range() : key->pages;
}

bool Keys::protect(Range pages, Protection protection) {
  if (!usableHere()) return false;
  ++requests_;
  auto* key = std::ranges::find(keys_, pages, &Key::pages);
  if (key == keys_.end()) {
    const auto isFree = [](const Key& it) {
      return it.pages.size() == 0 && (it.number == 0 || it.thread == &usedHere);
    };
    key = std::ranges::find_if(keys_, isFree);
    if (key == keys_.end()) return false;
    if (key->number == 0) *key = {newKey(), &usedHere, {}};
    if (key->number < 0 || !callSystem(SYS_pkey_mprotect, pages.begin, pages.size(), kPageRights[0], key->number)) {
      return false;
    }
    key->pages = pages;
  }
  if (key->thread != &usedHere) return false;
  key->lastRequest = requests_;
  setRights(key->number, protection);
  return true;
}

void Keys::giveUpRights() {
  for (const Key& key : keys_) {
    if (key.thread == &usedHere && key.number > 0) setRights(key.number, Protection::Closed);
  }
}

}  // namespace cusan::guards
