// Non-blocking collectives own their buffers until they are complete.
// EXPECT: host-race
// HOST: pageable
// RANKS: 2
#include "mpi/ranks.h"

int main() {
  const Ranks ranks;
  const int halves[] = {kCount / 2, kCount / 2};
  int* input = hostInts();
  int* sums = hostInts();
  int* prefixes = hostInts();
  int* part = hostInts();
  MPI_Request requests[3];
  MPI_Iallreduce(input, sums, kCount, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[0]);       // RACE
  MPI_Iexscan(input, prefixes, kCount, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[1]);      // RACE
  MPI_Ireduce_scatter(input, part, halves, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[2]);  // RACE
  use(input[0]);
  use(part[kCount / 2]);
  if (ranks.self == 0) use(prefixes[0]);
  if (fixed()) MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  use(sums[8]);      // RACE
  use(prefixes[8]);  // RACE
  use(part[8]);      // RACE
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  return finish();
}
