#include "runtime/mpi/scope.h"

#include "runtime/report/counters.h"

/// Named for the layout of the runtime's classes, which this library shares.
extern "C" [[gnu::weak]] bool __cusan_join_2();

namespace cusan::mpi {

bool Scope::wanted() { return __cusan_join_2 != nullptr && __cusan_join_2(); }

Scope::Scope(Origin origin) : origin_(origin) {
  count(Counter::MpiCalls);
  Watcher::instance().lendAll();
}

void Scope::notUnderstood(std::string_view what) {
  count(Counter::CallsNotUnderstood);
  detector().noteOnce(std::string(origin_.call).append(" ").append(what));
}

}  // namespace cusan::mpi
