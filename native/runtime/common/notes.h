// A note is text that the pass leaves in a device module's data, where it travels inside the fat binary through
// compiling, caching and linking. The runtime finds it when the program registers that fat binary.
//
//     CUSAN.NOTE <topic>\n<body>\0
//
// A topic's name ends in the version of its body's format.
#pragma once

#include <string_view>

namespace cusan {

inline constexpr std::string_view kNoteMagic = "CUSAN.NOTE ";

/// What kernels do to memory. The lines after a `kernel` line are about that kernel; formula.h explains <formula>.
///
///     kernel <mangled name>
///     argument <parameter> <byte offset> <formula>
///     variable <mangled name> <formula>
///     untraced                                        it may also reach memory in a way that cannot be followed
///     calls                                           it calls code that is not in its module
///     constant <mangled name>                         that variable is `__constant__`
///     unwatched <use>                                 unwatched_use.h explains <use>
inline constexpr std::string_view kArgumentsTopic = "arguments.3";

}  // namespace cusan
