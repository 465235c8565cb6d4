#include "runtime/probes/failure.h"

#include <set>

#include "runtime/report/counters.h"
#include "runtime/report/records.h"

namespace cusan::probes {
namespace {

SilentLock lock;
/// Never freed: static destructors still call CUDA.
std::set<std::string>* reported;

}  // namespace

bool reportFailure(std::string_view why) {
  {
    const std::scoped_lock hold(lock);
    if (reported == nullptr) reported = new std::set<std::string>;
    if (!reported->emplace(why).second) return false;
  }
  count(Counter::KernelCheckFailures);
  writeNote(why);
  return true;
}

}  // namespace cusan::probes
