#include "runtime/mpi/scope.h"

#include "runtime/report/counters.h"
#include "runtime/report/records.h"

extern "C" [[gnu::weak]] void __cusan_before_call(const char* name, const void* interceptor);

namespace cusan::mpi {

bool Scope::wanted() { return __cusan_before_call != nullptr && !Call::inProgress(); }

Scope::Scope(Origin origin) : origin_(origin) { count(Counter::MpiCalls); }

void Scope::notUnderstood(std::string_view what) {
  count(Counter::CallsNotUnderstood);
  // The detector's lock guards the set.
  detector();
  static auto* told = new std::set<std::string>;
  const auto [note, added] = told->insert(std::string(origin_.call).append(" ").append(what));
  if (added) writeNote(*note);
}

}  // namespace cusan::mpi
