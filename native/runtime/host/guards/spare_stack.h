#pragma once

namespace cusan::guards {

void runOnSpareStack(void (*body)(void*), void* context);

/// A fault may be handled on a signal stack of a few kilobytes, and a report needs far more. Runs `body` on a stack
/// that one thread has at a time, with signals blocked. A walk of the stack leads back to the caller.
void onSpareStack(auto body) {
  runOnSpareStack([](void* context) { (*static_cast<decltype(body)*>(context))(); }, &body);
}

}  // namespace cusan::guards
