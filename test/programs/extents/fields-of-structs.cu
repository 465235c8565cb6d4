// Two kernels may each write their own field of the same structs.
// EXPECT: host-race
#include "program.h"

struct Particle {
  int position;
  int velocity;
};

__global__ void push(Particle* particles) { particles[threadIdx.x].velocity += 1; }

__global__ void move(Particle* particles, bool coasting) {
  particles[threadIdx.x].position += coasting ? 1 : particles[threadIdx.x].velocity;
}

int main() {
  auto* particles = reinterpret_cast<Particle*>(deviceInts());
  push<<<1, kCount / 2, 0, newStream()>>>(particles);           // RACE
  move<<<1, kCount / 2, 0, newStream()>>>(particles, fixed());  // RACE
  return finish();
}
