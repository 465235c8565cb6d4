#include "runtime/mpi/requests.h"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "runtime/common/lock.h"

namespace cusan::mpi {
namespace {

/// Apart from the detector's, which must not be held while MPI waits. Taken after it.
SilentLock tableLock;

auto& table() {
  // Never destroyed: programs call MPI from static destructors.
  static auto* requests = new std::unordered_map<MPI_Request, std::shared_ptr<Request>>;
  return *requests;
}

MPI_Request completedRequest(const MPI_Status& status) {
  const auto query = [](void* kept, MPI_Status* answer) -> int {
    *answer = *static_cast<MPI_Status*>(kept);
    return MPI_SUCCESS;
  };
  const auto free = [](void* kept) -> int {
    delete static_cast<MPI_Status*>(kept);
    return MPI_SUCCESS;
  };
  const auto cancel = [](void*, int) -> int { return MPI_SUCCESS; };
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Grequest_start(query, free, cancel, new MPI_Status(status), &request);
  PMPI_Grequest_complete(request);
  return request;
}

/// MPI may give one handle to all the requests that complete at once, which would let a wait for one stand for a wait
/// for another. So such a request is exchanged for an equal one with a handle of its own.
void replaceIfComplete(MPI_Request* handle) {
  int complete = 0;
  MPI_Status status{};
  status.MPI_ERROR = PMPI_Test(handle, &complete, &status);
  if (complete != 0) *handle = completedRequest(status);
}

}  // namespace

void Request::start(Scope& scope) {
  finish(scope);
  if (!buffers_.empty()) lane_ = scope.detector().beginRequest(scope.origin(), buffers_);
}

bool Request::finish(Scope& scope) {
  Detector& detector = scope.detector();
  const auto lane = std::exchange(lane_, std::nullopt);
  if (lane) detector.finishRequest(*lane);
  return lane.has_value();
}

std::shared_ptr<Request> track(Scope& scope, MPI_Request* handle, Request request) {
  auto tracked = std::make_shared<Request>(std::move(request));
  std::unique_lock hold(tableLock);
  if (table().try_emplace(*handle, tracked).second) return tracked;
  hold.unlock();
  if (!tracked->persistent()) replaceIfComplete(handle);
  hold.lock();
  const auto last = std::exchange(table()[*handle], tracked);
  hold.unlock();
  // The handle's last request is over. A thread that is just returning from its wait holds it, and must be the one to
  // finish it, or that thread would not count as having waited.
  if (last.use_count() == 1) last->finish(scope);
  return tracked;
}

std::shared_ptr<Request> findRequest(MPI_Request handle) {
  const std::scoped_lock hold(tableLock);
  const auto it = table().find(handle);
  return it == table().end() ? nullptr : it->second;
}

void untrack(MPI_Request handle, const Request& request) {
  const std::scoped_lock hold(tableLock);
  const auto it = table().find(handle);
  if (it != table().end() && it->second.get() == &request) table().erase(it);
}

}  // namespace cusan::mpi
