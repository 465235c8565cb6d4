#pragma once

#include <cstdint>

namespace cusan {

/// Of the threads that are held together, those whose stake is small go on first, and the rest in the order of coming.
enum class Stake : uint8_t { Small, Large };

/// Returns once the process's other threads have gone as far as they can without this one: each has ended, is blocked,
/// is held too, or has shown itself to be polling. False if holding has already taken its share of the run.
bool letOtherThreadsRun(Stake stake);

}  // namespace cusan
