// The message has surely arrived, yet neither barriers nor a wait for the device complete its request.
// EXPECT: host-race
// HOST: pageable
// RANKS: 2
#include "mpi/ranks.h"

int main() {
  const Ranks ranks;
  int* data = hostInts();
  MPI_Request request;
  MPI_Request barrier;
  MPI_Irecv(data, kCount, MPI_INT, ranks.peer, 0, MPI_COMM_WORLD, &request);  // RACE
  ranks.sendAny();
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  wait(barrier);
  check(cudaDeviceSynchronize());
  if (fixed()) wait(request);
  use(data[3]);  // RACE
  wait(request);
  return finish();
}
