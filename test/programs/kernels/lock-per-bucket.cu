// A hash table has a lock for each bucket, and the lock is chosen by the key in place of the bucket.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

constexpr int kKeys = 256;
constexpr int kBuckets = 32;

template <bool kFixed>
__global__ void insert(int* heads, int* next, int* sizes, int* mutexes) {
  if (laneId() != 0) return;
  const int key = globalId() / 32;
  const int bucket = key * 7 % kBuckets;
  int* mutex = &mutexes[kFixed ? bucket : key];
  lock(mutex);
  next[key] = heads[bucket];  // RACE
  heads[bucket] = key;        // RACE
  ++sizes[bucket];            // RACE
  unlock(mutex);
}

int main() {
  int* sizes = filled(kBuckets, 0);
  VARIANT_OF(insert)<<<kKeys / 4, 128>>>(filled(kBuckets, -1), filled(kKeys, -1), sizes, filled(kKeys, 0));
  return finishWith(element(sizes, 5), kKeys / kBuckets);
}
