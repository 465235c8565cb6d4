// Compiled once and put before every file of the runtime, most of whose compile time these headers would be.
// Each file still includes what it uses.
#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "runtime/engine/call.h"
#include "runtime/engine/detector.h"
