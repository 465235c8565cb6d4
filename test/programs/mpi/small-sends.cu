// Small sends leave at once, and Open MPI gives them all one handle. Each still needs a wait of its own.
// EXPECT: host-race
// HOST: pageable
// RANKS: 2
#include "mpi/ranks.h"

int main() {
  const Ranks ranks;
  int* first = hostInts();
  int* second = hostInts();
  MPI_Request requests[3];
  MPI_Status status;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Isend(first, 1, MPI_INT, ranks.peer, 0, MPI_COMM_WORLD, &requests[0]);  // RACE
  MPI_Isend(second, 1, MPI_INT, ranks.peer, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Irecv(second, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Wait(&requests[2], &status);
  if (status.MPI_SOURCE != MPI_PROC_NULL) return 1;
  wait(requests[1]);
  second[0] = 1;
  if (fixed()) wait(requests[0]);
  first[0] = 1;  // RACE
  wait(requests[0]);
  ranks.receiveAny(0);
  ranks.receiveAny(1);
  return finish();
}
