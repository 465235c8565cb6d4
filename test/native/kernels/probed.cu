// Kernels whose probes pass.test.ts reads. It needs no CUDA header, and so compiles quickly.
#define KERNEL extern "C" __attribute__((global)) void
#define SHARED __attribute__((shared))
#define THREAD __nvvm_read_ptx_sreg_tid_x()

__attribute__((device)) inline void put(int* cell) { *cell = 1; }

#ifndef TAKES_NO_ADDRESS
// It keeps the probes of short kernels from being inlined, so that their calls can be read.
__attribute__((device)) void (*taken)(int*) = put;
#endif

KERNEL inlined(int* out) { put(out); }

KERNEL privateOnly(int count) {
  volatile int mine[8];
  mine[count] = count;
}

KERNEL update(int* cells) { cells[THREAD] += 1; }

KERNEL sum(const int* a, const int* b, int* out) { out[THREAD] = a[THREAD] + b[THREAD] + a[THREAD + 1]; }

KERNEL scatter(const int* places, int* out) { out[places[THREAD]] = 1; }

KERNEL shift(int* cells) { cells[THREAD] = cells[THREAD + 1]; }

KERNEL triggers(const int* in, int* out) {
  asm volatile("griddepcontrol.launch_dependents;");
  out[THREAD] = in[THREAD];
}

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

// Above each of the rest are the probes that it must have.

#define IN_SHARED(address) ((__attribute__((address_space(3))) long*)(long)(address))
#define IN_GLOBAL(address) ((__attribute__((address_space(1))) void*)(address))

/// atomic write 4 any releases; atomic read 4 any acquires; settle; cluster atomic write 4 any acquires releases;
/// settle; block fence acquires; device fence acquires releases
KERNEL orderings(int* cell) {
  __atomic_store_n(cell, 1, __ATOMIC_RELEASE);
  const int seen = __atomic_load_n(cell + 1, __ATOMIC_ACQUIRE);
  asm volatile("atom.acq_rel.cluster.add.u32 _, [%0], %1;" ::"l"(cell), "r"(seen));
  asm volatile("fence.acquire.cta; fence.proxy.async;");
  __nvvm_membar_gl();
}

/// atomic write 8 any releases; block atomic read 4 any acquires; settle; cluster fence acquires releases
KERNEL spinInAssembly(int* flag) {
  asm volatile("st.release.gpu.v2.u32 [%0+8], {%1, %1};" ::"l"(flag), "r"(1));
  asm volatile(
      "{ .reg .b32 seen; .reg .pred p; // one; two\n"
      "again%=: ld.acquire.cta.u32 seen, [%0]; setp.eq.u32 p, seen, 0; @p bra again%=; fence.sc.cluster; }" ::"l"(
          flag));
}

/// arrive at 1; sync at 2; settle; sync at 1; settle; barrier; settle; cluster arrive; cluster wait; settle;
/// cluster arrive releases; trigger; wait for primary
KERNEL barriers(int threads) {
  asm volatile("bar.arrive 1, %0;" ::"r"(threads));
  __nvvm_barrier_sync_cnt(2, threads);
  asm volatile("barrier.sync 1;");
  __syncthreads();
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
  __nvvm_barrier_cluster_arrive();
  asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;");
}

/// init; arrive; passed parity n
KERNEL waitInLoop(int barrier, int parity) {
  __nvvm_mbarrier_init_shared(IN_SHARED(barrier), 1);
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 16;" ::"r"(barrier));
  asm volatile(
      "{\n.reg .pred P1;\nWAIT:\nmbarrier.try_wait.parity.shared::cta.b64 P1, [%0], %1;\n"
      "@P1 bra DONE;\nbra WAIT;\nDONE:\n}" ::"r"(barrier),
      "r"(parity));
}

/// arrive; passed
KERNEL waitOnce(int barrier) {
  const long token = __nvvm_mbarrier_arrive_shared(IN_SHARED(barrier));
  int done = 0;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
               : "=r"(done)
               : "r"(barrier), "l"(token));
}

/// block fence releases; arrive relaxed; passed relaxed parity 1; cluster fence acquires in shared memory;
/// cluster fence releases in shared memory
KERNEL relaxedBarrier(int barrier) {
  asm volatile("fence.release.cta; mbarrier.arrive.relaxed.cta.shared::cta.b64 _, [%0];" ::"r"(barrier));
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.relaxed.cta.shared::cta.b64 p, [%0], 1; @!p bra again; }" ::"r"(
          barrier));
  asm volatile("fence.acquire.sync_restrict::shared::cluster.cluster;");
  asm volatile("fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster;");
}

extern "C" __attribute__((device)) bool testRelaxed(__attribute__((address_space(3))) long*, long) __asm__(
    "llvm.nvvm.mbarrier.test.wait.relaxed.scope.cta.space.cta");

/// passed relaxed
KERNEL relaxedIntrinsic(int barrier, long token) {
  while (!testRelaxed(IN_SHARED(barrier), token)) {
  }
}

/// find tiles; block atomic write 4 any opens a tile; block atomic write 4 any
KERNEL wideTile(int mask) {
  long word = 0;
  asm("{ .reg .u32 start; mov.u32 start, %%reserved_smem_offset_1; cvt.u64.u32 %0, start; }" : "=l"(word));
  asm volatile("red.and.relaxed.cta.b32 [%0], %1; red.relaxed.cta.and.b32 [%0], %1;" ::"l"(word), "r"(mask));
}

/// atomic write 4 any acquires releases; settle
KERNEL consistent(int* cell) { __atomic_fetch_add(cell, 1, __ATOMIC_SEQ_CST); }

/// arrive; write 4 in signalled
KERNEL remoteArrive(int barrier, int rank, int wanted) {
  asm volatile(
      "{ .reg .pred p; .reg .b32 remote; setp.eq.u32 p, %2, 1; @p mapa.shared::cluster.u32 remote, %0, %1;"
      "@p mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier),
      "r"(rank), "r"(wanted));
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0+8], 1, [%0];" ::"r"(barrier));
}

/// read n in copies; write 16 in copies; commit copies; wait for copies but 1; read 4 in copies; write 4 in copies;
/// copies arrive; commit copies; wait for copies but 0
KERNEL predicatedCopy(int to, const char* from, int bytes) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.cg.shared.global.L2::128B [%0], [%1], %3, %2; }" ::"r"(to),
      "l"(from), "r"(bytes), "n"(16));
  __nvvm_cp_async_commit_group();
  __nvvm_cp_async_wait_group(1);
  __nvvm_cp_async_ca_shared_global_4(IN_SHARED(to), IN_GLOBAL(from));
  __nvvm_cp_async_mbarrier_arrive_shared(IN_SHARED(to));
  asm volatile("cp.async.wait_all;");
}

/// read 64 in signalled; multicast 64 to 3; read 32 in bulk reads; atomic write 32 in bulk writes; commit bulk writes;
/// wait for bulk reads but 0
KERNEL bulk(int shared, char* global) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 64, [%0+64], 3;"
      "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%1], [%0], 32;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"r"(shared),
      "l"(global));
}

/// read tensor at 8,16 in signalled; box bytes; write n in signalled; box bytes; read n in bulk reads;
/// write tensor at 4,0 in bulk writes
KERNEL tensors(int shared, const void* map) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {8, 16}], [%0-8];"
      "cp.async.bulk.tensor.1d.global.shared::cta.tile.bulk_group [%1, {4}], [%0];" ::"r"(shared),
      "l"(map));
}

/// warp; read 16 shared; exchange; warp; read 32 any; exchange; operand of 64; operand of 8 transposed; commit matrix;
/// wait for matrix but 0; warp
KERNEL matrices(int shared, const int* halves, long descriptor) {
  int fragment[8];
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(fragment[0]) : "r"(shared));
  __hmma_m16n16k16_ld_a(fragment, halves, 64, 0);
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {%0, %1}, %2, %2, 1, 1, 1, 0, 1;"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "+r"(fragment[0]), "+r"(fragment[1])
      : "l"(descriptor));
}

/// read 4 in copies; write 4 in copies; barrier; settle; read 4 shared; write 4 global
KERNEL readBesideCopy(int* out) {
  SHARED int tile[32];
  __nvvm_cp_async_ca_shared_global_4(IN_SHARED(tile), IN_GLOBAL(out));
  __syncthreads();
  out[THREAD] = tile[THREAD];
}

/// write 4 any; barrier; read 4 shared; write 4 global
KERNEL readBesideOtherBlock(int* out) {
  SHARED int tile[32];
  *static_cast<int*>(__nvvm_mapa(tile, 1)) = 1;
  __syncthreads();
  out[THREAD] = tile[THREAD];
}

/// warp; write 16 shared; warp; exchange; exchange; arrive
KERNEL oneLaneArrives(int shared) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%0, %0, %0, %0};" ::"r"(shared));
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %0}, {%0}, {%0}, {%0, %0};" : "+r"(shared));
  asm volatile("{ .reg .pred p; elect.sync _|p, -1; @p mbarrier.arrive.shared.b64 _, [%0]; }" ::"r"(shared));
}

/// write 4 global
KERNEL onlyMultiplies(int* out, int value) {
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %0}, {%0}, {%0}, {%0, %0};" : "+r"(value));
  *out = value;
}

/// read 4 global; atomic read 4 any acquires; settle; write 4 global
KERNEL acquireInUpdate(int* cell) { cell[0] = cell[0] + __atomic_load_n(cell + 1, __ATOMIC_ACQUIRE); }

/// unprobed call; unknown; settle; unprobed call; unknown; settle
KERNEL unfollowed(long* cell) {
  asm volatile("{ .reg .u64 p; mov.u64 p, %%clock64; st.global.u32 [p], 1; }" ::"l"(cell));
  asm volatile("multimem.st.relaxed.gpu.u32 [%0], 1;" ::"l"(cell));
  asm volatile("{ .reg .f32 a; tex.1d.v4.f32.s32 {a, a, a, a}, [%0, {0}]; }" ::"l"(cell));
}
