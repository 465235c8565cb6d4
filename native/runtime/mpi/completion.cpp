// The calls that start, complete and free requests. Nothing else completes one: no barrier, and no wait for a device.
#include <algorithm>

#include "runtime/mpi/requests.h"
#include "runtime/mpi/transfer.h"

using cusan::mpi::findRequest;
using cusan::mpi::Request;
using cusan::mpi::Scope;

namespace {

/// The requests that a call is given, looked up before MPI overwrites their handles.
class Given {
 public:
  Given(int count, const MPI_Request* handles) : handles_(handles) {
    for (int i = 0; handles != nullptr && i < count; ++i) {
      if (auto request = findRequest(handles[i])) entries_.push_back({i, handles[i], std::move(request)});
    }
  }

  /// A request is over once MPI has freed it, whether the call failed or not. A persistent one keeps its handle, so
  /// `completed` must tell by its index. Returns whether any accesses ended.
  template <typename Completed>
  bool settle(Scope& scope, Completed completed) const {
    bool ended = false;
    for (const auto& [index, handle, request] : entries_) {
      const bool freed = handles_[index] == MPI_REQUEST_NULL;
      if (freed || (request->persistent() && completed(index))) ended |= request->finish(scope);
      if (freed) untrack(handle, *request);
    }
    return ended;
  }

 private:
  struct Entry {
    int index;
    MPI_Request handle;
    std::shared_ptr<Request> request;
  };

  const MPI_Request* handles_;
  std::vector<Entry> entries_;
};

bool among(int index, const int* indices, int count) {
  return count != MPI_UNDEFINED && std::find(indices, indices + count, index) != indices + count;
}

void start(Scope& scope, int count, const MPI_Request* handles) {
  for (int i = 0; i < count; ++i) {
    if (const auto request = findRequest(handles[i])) request->start(scope);
  }
}

void finishIf(bool complete, Scope& scope, MPI_Request handle) {
  const auto request = complete ? findRequest(handle) : nullptr;
  if (request != nullptr) request->finish(scope);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and lists.
/// Intercepts a call on `count` `requests`. `completed` says whether it completed the one at index `i`.
#define CUSAN_MPI_COMPLETION(name, parameters, arguments, count, completed)                            \
  CUSAN_MPI_FUNCTION MPI_##name parameters {                                                           \
    if (!Scope::wanted()) return PMPI_##name arguments;                                                \
    Scope scope({"MPI_" #name});                                                                       \
    const Given given(count, requests);                                                                \
    const int result = PMPI_##name arguments;                                                          \
    given.settle(scope, [&]([[maybe_unused]] int i) { return result != MPI_SUCCESS || (completed); }); \
    return result;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
CUSAN_MPI_COMPLETION(Wait, (MPI_Request* requests, MPI_Status* status), (requests, status), 1, true)
CUSAN_MPI_COMPLETION(Waitall, (int count, MPI_Request* requests, MPI_Status* statuses), (count, requests, statuses),
                     count, true)
CUSAN_MPI_COMPLETION(Waitany, (int count, MPI_Request* requests, int* index, MPI_Status* status),
                     (count, requests, index, status), count, i == *index)
CUSAN_MPI_COMPLETION(Waitsome, (int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses),
                     (count, requests, done, indices, statuses), count, among(i, indices, *done))
CUSAN_MPI_COMPLETION(Test, (MPI_Request* requests, int* flag, MPI_Status* status), (requests, flag, status), 1,
                     *flag != 0)
CUSAN_MPI_COMPLETION(Testall, (int count, MPI_Request* requests, int* flag, MPI_Status* statuses),
                     (count, requests, flag, statuses), count, *flag != 0)
CUSAN_MPI_COMPLETION(Testany, (int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status),
                     (count, requests, index, flag, status), count, *flag != 0 && i == *index)
CUSAN_MPI_COMPLETION(Testsome, (int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses),
                     (count, requests, done, indices, statuses), count, among(i, indices, *done))

CUSAN_MPI(Request_get_status, (MPI_Request request, int* flag, MPI_Status* status), (request, flag, status),
          finishIf(*flag != 0, call, request))
CUSAN_MPI(Start, (MPI_Request* request), (request), start(call, 1, request))
CUSAN_MPI(Startall, (int count, MPI_Request* requests), (count, requests), start(call, count, requests))
// clang-format on

/// A program that frees an active request learns of its end from some later message, which cannot be followed.
CUSAN_MPI_FUNCTION MPI_Request_free(MPI_Request* request) {
  if (!Scope::wanted()) return PMPI_Request_free(request);
  Scope scope({"MPI_Request_free"});
  const Given given(1, request);
  const int result = PMPI_Request_free(request);
  if (given.settle(scope, [](int) { return false; })) {
    scope.notUnderstood("was given an active request: later uses of its buffer are unchecked.");
  }
  return result;
}
