// The host changes a buffer that is still being sent. Reading it is fine, and so is its unsent half.
// EXPECT: host-race
// HOST: pageable
// RANKS: 2
#include "mpi/ranks.h"

int main() {
  const Ranks ranks;
  int* data = hostInts();
  MPI_Request request;
  MPI_Issend(data, kCount / 2, MPI_INT, ranks.peer, 0, MPI_COMM_WORLD, &request);  // RACE
  use(data[0]);
  data[kCount / 2] = 1;
  ranks.receiveAny();
  if (fixed()) wait(request);
  data[8] = 2;  // RACE
  wait(request);
  return finish();
}
