// Kernels whose probes pass.test.ts reads. It needs no CUDA header, and so compiles quickly.
#define KERNEL extern "C" __attribute__((global)) void
#define SHARED __attribute__((shared))
#define THREAD __nvvm_read_ptx_sreg_tid_x()

#include "synchronized.h"

__attribute__((device)) inline void put(int* cell) { *cell = 1; }

#ifndef TAKES_NO_ADDRESS
/// It keeps the probes of short kernels from being inlined, so that their calls can be read.
__attribute__((device)) void (*taken)(int*) = put;
#endif

KERNEL inlined(int* out) { put(out); }

KERNEL privateOnly(int count) {
  volatile int mine[8];
  mine[count] = count;
}

KERNEL update(int* cells) { cells[THREAD] += 1; }

KERNEL tiled(int* out) {
  SHARED int tile[32];
  tile[THREAD] = 1;
  __syncthreads();
  out[THREAD] = tile[31 - THREAD];
}

KERNEL untiled(int* out) {
  SHARED int tile[32];
  tile[THREAD] = 1;
  out[THREAD] = tile[31 - THREAD];
}

KERNEL twoRoles(int* out) {
  SHARED int tile[32];
  if (THREAD < 32) {
    __syncthreads();
    tile[THREAD] = 1;
  } else {
    __syncthreads();
    out[THREAD] = tile[THREAD % 32];
  }
}

KERNEL copy(char* to, const char* from, unsigned long size) { __builtin_memcpy(to, from, size); }

KERNEL scopes(int* cell) {
  __nvvm_atom_cta_add_gen_i(cell, 1);
  __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED);
}

KERNEL marked(int* out) { *out = 1; }  // cusan:intended-race

KERNEL hints(int* cell) {
  int seen = 0;
  asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"(seen) : "l"(cell));
  asm volatile("st.global.wt.u32 [%0], %1;" ::"l"(cell), "r"(seen));
}

KERNEL retry(int* cell) {
  int old = *cell;
  for (bool swapped = false; !swapped;) {
    swapped = __atomic_compare_exchange_n(cell, &old, 3 * old, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
}

KERNEL waits(volatile int* flag) {
  while (*flag == 0) {
  }
}

KERNEL __attribute__((launch_bounds(256, 8))) waitsInBounds(volatile int* flag) {
  while (*flag == 0) {
  }
}

struct Map {
  long words[16];
};

KERNEL gridConstant(const __attribute__((grid_constant)) Map map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

KERNEL unknownTarget(void (*target)(float)) { target(1); }

template <typename T>
__attribute__((device)) void here(T* cell) {
  *cell = 1;
}
template __attribute__((device)) void here(int*);

#ifdef __CLANG_RDC__
template <typename T>
__attribute__((device)) void elsewhere(T* cell);

KERNEL instantiated(int* cell) { elsewhere(cell); }
#endif
