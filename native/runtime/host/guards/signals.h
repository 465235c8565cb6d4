// The guards need SIGSEGV and SIGTRAP, and so may the program. It goes on setting handlers and masks for the two as it
// likes, sees what it set, and gets every such signal that is not the guards'.
#pragma once

#include <csignal>
#include <cstdint>

namespace cusan::guards::signals {

/// The system's own form of a set of signals.
using Mask = uint64_t;
constexpr Mask bitOf(int signal) { return Mask{1} << (signal - 1); }
inline constexpr Mask kOurs = bitOf(SIGSEGV) | bitOf(SIGTRAP);
inline constexpr Mask kAllButFaults = ~(kOurs | bitOf(SIGBUS) | bitOf(SIGILL) | bitOf(SIGFPE));

inline Mask& maskIn(sigset_t& set) { return set.__val[0]; }
/// Returns the thread's mask before.
Mask setMask(Mask mask);

/// Before each guard goes up.
void takeOver();
void adoptInChild();
/// At the start of the process, which may have inherited a mask.
void unblockOurs();

using Sigaction = int (*)(int, const struct sigaction*, struct sigaction*);
using Sigmask = int (*)(int, const sigset_t*, sigset_t*);

/// libc's. Each build of the runtime defines it once.
Sigaction realSigaction();

/// In place of sigaction, and of sigprocmask and pthread_sigmask.
int setAction(int signal, const struct sigaction* action, struct sigaction* before);
int changeMask(Sigmask real, int how, const sigset_t* set, sigset_t* before);

}  // namespace cusan::guards::signals
