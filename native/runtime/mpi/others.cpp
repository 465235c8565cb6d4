// Every other function of mpi.h. Any of them may make progress on pending requests, with copies and CUDA calls that
// must stay out of sight. Those that may use the program's buffers are counted too.
#include <algorithm>
#include <array>

#include "runtime/mpi/scope.h"

namespace cusan::mpi {
namespace {

/// MPI's functions take integers and pointers only, 13 at most. So one signature forwards them all: a callee ignores
/// the words that it does not take.
using Word = uintptr_t;
#define CUSAN_WORDS \
  Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, Word m
using Function = int(CUSAN_WORDS);

/// How the names of calls that use no buffer begin.
// clang-format off
constexpr auto kHarmless = std::to_array<std::string_view>({
    "Add_error", "Alloc_mem", "Attr_", "Barrier", "Buffer_", "Cancel", "Cart", "Close_port", "Comm_", "Dims_",
    "Dist_graph", "Err", "File_close", "File_delete", "File_get", "File_open", "File_seek", "File_set", "File_sync",
    "Finalize", "Free_mem", "Get_address", "Get_count", "Get_elements", "Get_library", "Get_processor", "Get_version",
    "Graph", "Grequest_", "Group_", "Improbe", "Info_", "Init", "Intercomm_", "Iprobe", "Is_thread", "Keyval_",
    "Lookup_name", "Mprobe", "Op_", "Open_port", "Pack_external_size", "Pack_size", "Probe", "Publish_name", "Query_",
    "Session_", "Status_", "T_", "Test_cancelled", "Topo_", "Type_", "Unpublish_name", "Win_"});
// clang-format on

consteval bool isHarmless(std::string_view name) {
  return std::ranges::any_of(kHarmless, [&](std::string_view start) { return name.starts_with(start); });
}

struct Target {
  Function* real;
  const char* name;
  bool harmless;
};

[[gnu::noinline]] int forward(CUSAN_WORDS, const Target& target) {
  if (!Scope::wanted()) return target.real(a, b, c, d, e, f, g, h, i, j, k, l, m);
  Scope scope({target.name});
  const int result = target.real(a, b, c, d, e, f, g, h, i, j, k, l, m);
  if (!target.harmless) scope.notUnderstood("is not modelled: its buffers are unchecked.");
  return result;
}

}  // namespace

// The header may declare more than the library defines, so the reference is weak too.
#define CUSAN_FORWARD(name)                                                                                \
  CUSAN_MPI_FUNCTION PMPI_##name(CUSAN_WORDS);                                                             \
  CUSAN_MPI_FUNCTION MPI_##name(CUSAN_WORDS) {                                                             \
    return forward(a, b, c, d, e, f, g, h, i, j, k, l, m, {PMPI_##name, "MPI_" #name, isHarmless(#name)}); \
  }
#include "mpi_functions.inc"

}  // namespace cusan::mpi
