// Python's frames, read from the interpreter's memory without its lock and without its headers.
#pragma once

#include "runtime/engine/memory.h"
#include "runtime/report/stack.h"

namespace cusan::python {

/// The calling thread's frames, interned. Null if it has none, or the interpreter is not one that we know.
const Script* currentScript();

/// Those of the main thread, for a thread that is doing a part of its work. Takes system calls.
const Script* mainThreadsScript();

/// Where the interpreter's machine code lies. Known once `currentScript` has given a script.
Range interpreterCode();

}  // namespace cusan::python
