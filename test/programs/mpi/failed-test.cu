// A test completes a request only when it says so. The first cannot, as nothing is sent before the barrier.
// EXPECT: host-race
// HOST: pageable
// RANKS: 2
#include "mpi/ranks.h"

template <typename Test>
static void poll(const Ranks& ranks, Test test) {
  int* data = hostInts();
  MPI_Request request;
  int done = 0;
  MPI_Irecv(data, kCount, MPI_INT, ranks.peer, 0, MPI_COMM_WORLD, &request);  // RACE
  test(&request, &done);
  if (!fixed()) use(data[0]);  // RACE
  MPI_Barrier(MPI_COMM_WORLD);
  ranks.sendAny();
  while (done == 0) test(&request, &done);
  use(data[kCount - 1]);
  wait(request);
}

int main() {
  const Ranks ranks;
  int index = 0;
  poll(ranks, [&](MPI_Request* request, int* done) { MPI_Test(request, done, MPI_STATUS_IGNORE); });
  poll(ranks, [&](MPI_Request* request, int* done) { MPI_Testall(1, request, done, MPI_STATUSES_IGNORE); });
  poll(ranks, [&](MPI_Request* request, int* done) { MPI_Testany(1, request, &index, done, MPI_STATUS_IGNORE); });
  poll(ranks, [&](MPI_Request* request, int* done) { MPI_Testsome(1, request, done, &index, MPI_STATUSES_IGNORE); });
  poll(ranks, [&](MPI_Request* request, int* done) { MPI_Request_get_status(*request, done, MPI_STATUS_IGNORE); });
  return finish();
}
