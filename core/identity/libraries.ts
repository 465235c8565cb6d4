/** How to tell a library's frames from the user's own, by whatever a log gives of a frame. */
export interface Library {
  name: string;
  /** Matches a full path, with forward slashes. */
  path?: RegExp;
  /** Matches a file's bare name, for logs without directories. */
  file?: RegExp;
  /** Matches a qualified function name, when there is no directory to go by. */
  symbol?: RegExp;
  /** Matches "function in file", for bare file names that anyone might use. */
  place?: RegExp;
  /** Matches the name of a binary. Interpreters and NCCL ship with line tables, so it counts beside a file too. */
  module?: RegExp;
}

export const LIBRARIES: readonly Library[] = [
  {
    name: "CUB",
    path: /\/cub\/(?:agent|block|detail|device|grid|iterator|thread|warp)\/|\/cub\/util_\w+\.cuh$/,
    symbol: /^cub::/,
  },
  {
    name: "Thrust",
    path: /\/(?:include|cccl|thrust)\/thrust\/|\/thrust\/(?:detail|iterator|system)\//,
    symbol: /^thrust::/,
  },
  {
    name: "CUDA",
    path: /\/targets\/[\w-]+\/include\/|^\/(?:usr\/local|usr\/lib|opt)\/cuda[-\d.]*\/|\/NVIDIA GPU Computing Toolkit\/|\/cuda\/[\d.]+\/include\/|\/hpc_sdk\/|\/libcudacxx\/|\/include\/(?:cccl|crt|cooperative_groups|cuda\/std|cuda\/__\w+)\//i,
    file: /^(?:sm_\d+_\w+|device_(?:atomic_|double_)?functions|math_functions|cuda_(?:runtime|runtime_api|device_runtime_api|fp\d+|bf16|pipeline\w*|awbarrier\w*)|cooperative_groups|curand_\w+|vector_functions|__clang_cuda_\w+)\.h(?:pp)?$|\.cudafe1\.stub\.c$|^tmpxft_/,
    symbol:
      /^(?:cooperative_groups|nvcuda|cuda::(?:std|ptx|device|__\w+))::|^cuda::(?:atomic|barrier|pipeline|memcpy_async)|^(?:__cuda|libcudart_static_|cudart::|__nv_|__assertfail|\$?__internal_)/,
    module:
      /^(?:libcu(?:da|dart|blas|blasLt|dnn\w*|fft|rand|solver|sparse|pti)|libnccl|libnv\w+|libsanitizer-\w+)\.so|^nvcuda|^cudart/,
  },
  {
    name: "sanitizer",
    path: /\/(?:libsanitizer|compiler-rt)\//,
    file: /^(?:(?:[alt]|ub)san_(?:interceptors|interface|rtl|new_delete|mman|fd\b|external\b|malloc_(?:mac|linux)|platform|handlers)|sanitizer_(?:common|allocator|linux|posix|signal_interceptors))\w*\.(?:cpp|cc|inc|h)(?:\.o)?$/,
    symbol: /^(?:__(?:[alt]|ub)san|__sanitizer|__interceptor_|___interceptor_|__?cusan|cusan::)/,
    module: /^lib(?:(?:[alt]|ub)san|clang_rt|[cC]usan)/,
  },
  { name: "Kokkos", file: /^Kokkos_\w+\.[ch]pp$/, symbol: /^Kokkos::/, module: /^libkokkos(?:core|containers)\./ },
  { name: "RAJA", path: /\/include\/RAJA\//, symbol: /^RAJA::/ },
  {
    name: "ROCm",
    path: /^\/opt\/rocm[^/]*\/|\/(?:hipamd|rocclr)\//,
    module: /^lib(?:amdhip64|hsa-runtime64|omptarget)\b/,
  },
  { name: "AMReX", file: /^AMReX(?:_\w+)?\.(?:H|cpp)$/, symbol: /^amrex::/, module: /^libamrex/ },
  {
    name: "Warp",
    symbol: /^wp::/,
    place: /^(?:launch|launch_tiled|capture_\w+|synchronize\w*|copy|invoke) in context\.py$/,
    module: /^warp(?:-clang)?\.(?:so|dll)$/,
  },
  { name: "MPI", symbol: /^P?MPI_/, module: /^lib(?:mpi|open-pal|open-rte|pmix|uc[mpst])\b|^mca_/ },
  {
    name: "Python",
    path: /\/(?:site|dist)-packages\/|\/lib\/python[\d.]+\/|\/Python-[\d.]+\/|\/conda\/python-[\d.]+\//,
    file: /^<frozen |^(?:tvm_ffi_provider|output_code|eval_frame|triton_heuristics|runtime_wrappers)\.py$/,
    place:
      /^(?:_callTestMethod in case|(?:_wrapped)?_call_impl in module|__call__ in _ops|(?:run|<lambda>) in jit)\.py$/,
    symbol: /^_?Py[A-Z_]/,
    module: /^(?:lib)?python[\d.]*(?:\.so|$)|^lib(?:torch|c10)\w*\.so|^__triton_launcher|^_ctypes\./,
  },
  {
    name: "Julia",
    path: /\/\.julia\/(?:packages|artifacts|juliaup)\/|\/share\/julia\/|\/julialang\/|^\.\/\w+\.jl$/,
    symbol: /^i?jl_/,
    module: /^libjulia/,
  },
  {
    name: "system",
    path: /^\/usr\/(?:local\/)?(?:include|lib|lib64)\/|\/include\/c\+\+\/|\/lib\/(?:clang|gcc)\/|\/libstdc\+\+-v3\/|\/sysdeps\/|^(?:\.\.?\/)?(?:csu|nptl|misc\/\.\.)\/|\/glibc-[\w.]+\/|^\/rustc\/|\/\.cargo\/registry\/|\/Microsoft Visual Studio\/|\/vctools\/crt\//,
    file: /^exe_(?:common\.inl|main\.cpp)$/,
    symbol: /^(?:std|__gnu_cxx)::|^(?:__libc_|__gthread_|_start$|start_thread$|_*clone3?$)/,
    module: /^(?:lib(?:c|m|dl|rt|pthread|stdc\+\+|c\+\+|gcc_s|gomp|omp|ffi)|ld-linux[\w-]*)[.-]|^(?:ntdll|kernel32)\./i,
  },
];

/**
 * Functions that static linking or templates put into the user's own binary, for frames with no file. One generic
 * kernel runs all of a framework's operations, so without lines only its launch tells two bugs apart.
 */
export const LINKED_IN: readonly (readonly [string, RegExp])[] = [
  ["CUDA", /^cu(?:da)?[A-Z]/],
  ["PyTorch", /^(?:at|c10)::/],
  [
    "system",
    /^(?:pthread_\w+|mem(?:cpy|move|set|cmp|chr)|bcmp|str(?:n?cpy|n?cmp|n?len|n?cat|dup|chr)|[mc]alloc|realloc|free|posix_memalign|aligned_alloc|operator (?:new|delete)(?:\[\])?|v?s?n?f?printf|f?puts|f?read|f?write|mmap|u?sleep)$/,
  ],
];
