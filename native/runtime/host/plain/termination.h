// Pools of workers end them with SIGTERM, as Python's multiprocessing does. Where that signal would simply end the
// process, a handler closes the records first. The program is not shown that handler.
#pragma once

#include <csignal>

namespace cusan {

/// What the program should be told that a signal's handler was.
sighandler_t asProgramKnows(sighandler_t handler);

}  // namespace cusan
