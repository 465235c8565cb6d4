#pragma once

#include <mpi.h>

#include <vector>

#include "runtime/mpi/scope.h"

namespace cusan::mpi {

/// An MPI call that moves data. Collects its buffers, then hands them to the detector in one of three ways.
class Transfer : public Scope {
 public:
  using Scope::Scope;

  /// `count` elements, from the `first`. MPI_IN_PLACE stands for none.
  Transfer& uses(Direction direction, const void* buffer, int64_t count, MPI_Datatype type, int64_t first = 0);
  Transfer& reads(const void* buffer, int64_t count, MPI_Datatype type) {
    return uses(Direction::Read, buffer, count, type);
  }
  Transfer& writes(const void* buffer, int64_t count, MPI_Datatype type) {
    return uses(Direction::Write, buffer, count, type);
  }

  /// The accesses are over when the call returns.
  void now();
  /// They last until `request` completes.
  void until(MPI_Request* request);
  /// They begin anew with each start of the persistent `request`.
  void atEachStart(MPI_Request* request);

 private:
  void admitOmissions();

  std::vector<Buffer> buffers_;
  bool whole_ = true;
};

}  // namespace cusan::mpi

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and lists.
/// Intercepts MPI_`name`. The last argument runs if the call succeeds, with its `Transfer` as `call`.
#define CUSAN_MPI(name, parameters, arguments, ...)                 \
  CUSAN_MPI_FUNCTION MPI_##name parameters {                        \
    if (!cusan::mpi::Scope::wanted()) return PMPI_##name arguments; \
    cusan::mpi::Transfer call({"MPI_" #name});                      \
    const int result = PMPI_##name arguments;                       \
    if (result == MPI_SUCCESS) __VA_ARGS__;                         \
    return result;                                                  \
  }

#define CUSAN_LIST(...) __VA_ARGS__

/// Intercepts a blocking call and its non-blocking twin. The last argument names their buffers, and yields `call`.
#define CUSAN_MPI_TWINS(name, twin, parameters, arguments, ...)                                    \
  CUSAN_MPI(name, parameters, arguments, (__VA_ARGS__).now())                                      \
  CUSAN_MPI(twin, (CUSAN_LIST parameters, MPI_Request * request), (CUSAN_LIST arguments, request), \
            (__VA_ARGS__).until(request))
// NOLINTEND(bugprone-macro-parentheses)
