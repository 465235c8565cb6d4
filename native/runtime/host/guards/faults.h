#pragma once

#include <csignal>

namespace cusan::guards {

/// Deals with a SIGSEGV or a SIGTRAP. False if it is not the guards' doing.
bool takeSignal(int signal, const siginfo_t& info, ucontext_t& context);

}  // namespace cusan::guards
