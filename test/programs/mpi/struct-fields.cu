// A datatype takes two fields of each struct, by absolute address. The host may use the field between them.
// EXPECT: host-race
// HOST: pageable
// RANKS: 2
#include "mpi/ranks.h"

struct Particle {
  int id, scratch, charge;
};

int main() {
  const Ranks ranks;
  constexpr int kParticles = 8;
  auto* particles = new Particle[kParticles]();
  const int lengths[] = {1, 1};
  const MPI_Datatype types[] = {MPI_INT, MPI_INT};
  MPI_Aint addresses[2];
  MPI_Get_address(&particles->id, &addresses[0]);
  MPI_Get_address(&particles->charge, &addresses[1]);
  MPI_Datatype fields;
  MPI_Type_create_struct(2, lengths, addresses, types, &fields);
  MPI_Type_commit(&fields);

  MPI_Request request;
  MPI_Irecv(MPI_BOTTOM, kParticles, fields, ranks.peer, 0, MPI_COMM_WORLD, &request);  // RACE
  ranks.sendAny(2 * kParticles);
  particles[2].scratch = 1;
  if (fixed()) wait(request);
  use(particles[5].charge);  // RACE
  wait(request);
  return finish();
}
