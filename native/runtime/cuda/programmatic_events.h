// A launch's programmatic event may fire while its kernel runs, so it stands for the work before that kernel. Only the
// next kernel of a stream that waits for it also follows the kernel itself, as it can wait for that on the device.
// Whether it does so in time is for the checks inside kernels to say.
#pragma once

#include "runtime/probes/dependent_launch.h"

namespace cusan {

/// After the kernel has taken its place in the stream.
void noteProgrammaticEvent(Detector& detector, Handle event, StreamHandle stream, const Code* code);
/// The event has been recorded again, or destroyed.
void forgetProgrammaticEvent(Detector& detector, Handle event);
/// The stream waits for an event of any kind.
void awaitIfProgrammatic(Detector& detector, StreamHandle stream, Handle event);
/// Before a kernel takes its place: puts it after those whose events its stream has waited for, and tells `launch`.
void followPrimaries(Detector& detector, StreamHandle stream, probes::StreamLaunch& launch);

}  // namespace cusan
