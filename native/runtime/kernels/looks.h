// Makes launches, and watches those that want a look. The caller waits for a launch that is watched, so that its
// bytes are known before anything else is checked.
#pragma once

#include <functional>

#include "runtime/kernels/patching.h"
#include "runtime/kernels/plan.h"

namespace cusan {

/// Makes the program's call, with the detector unlocked. True if it succeeds.
using Forward = std::function<bool()>;

bool launchAsPlanned(Call& call, Plan& plan, StreamHandle stream, const Forward& forward);

/// Also puts the graph's work in the order, and checks it.
void launchGraph(Call& call, Handle executable, StreamHandle stream, const Forward& forward);

/// Spans a call that makes an executable graph, or changes one. An executable runs with its modules patched or not,
/// but only if they were patched when it was made.
class GraphMaking {
 public:
  /// `executable` is null for a new one. `given` holds the nodes that it gets.
  GraphMaking(Call& call, Handle executable, const Graph& given);
  /// The call has succeeded, and the detector knows the executable.
  void made(Handle executable);

 private:
  Call& call_;
  std::unique_lock<SilentLock> hold_;
  std::set<const void*> patched_;
};

}  // namespace cusan
