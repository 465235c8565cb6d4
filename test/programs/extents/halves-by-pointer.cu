// Two kernels on two halves of one buffer do not race, unless the halves share an element.
// EXPECT: host-race
#include "program.h"

int main() {
  int* data = deviceInts();
  const int half = kCount / 2;
  fill<<<1, half, 0, newStream()>>>(data, 1);                                // RACE
  fill<<<1, half, 0, newStream()>>>(data + (fixed() ? half : half - 1), 2);  // RACE
  return finish();
}
