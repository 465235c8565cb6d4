// Events that a launch records itself, and that may fire while its kernel runs.
#pragma once

#include "program.h"

inline cudaEvent_t untimedEvent() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return event;
}

inline cudaLaunchAttribute atTrigger(cudaEvent_t event) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticEvent;
  attribute.val.programmaticEvent = {event, 0, 0};
  return attribute;
}

inline cudaLaunchAttribute atStart(cudaEvent_t event) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeLaunchCompletionEvent;
  attribute.val.launchCompletionEvent = {event, 0};
  return attribute;
}

/// For one block of `kCount` threads.
inline cudaLaunchConfig_t configOf(cudaStream_t stream, cudaLaunchAttribute* attributes, unsigned count = 1) {
  return {1, kCount, 0, stream, attributes, count};
}
