#include "runtime/probes/explanations.h"

namespace cusan::probes {
namespace {

using device::Cause;
using device::Message;
using device::Queue;
using device::Strength;
using device::Topic;

bool either(const Message& race, Strength strength) {
  return race.peer.site != 0 &&
         (device::strengthOf(race.mine.kind) == strength || device::strengthOf(race.peer.kind) == strength);
}

std::string_view hintForQueue(Queue queue) {
  switch (queue) {
    case Queue::Copies:
      return "A cp.async is in flight until its own thread has waited for its group, or for an mbarrier that it "
             "arrives on. Wait for enough groups, and put a barrier after the wait if another thread uses the data.";
    case Queue::BulkReads:
      return "A bulk store reads its source until its thread has waited for its group. Put "
             "cp.async.bulk.wait_group.read, and then a barrier, before the source is reused.";
    case Queue::BulkWrites:
      return "A bulk store is in flight until its thread has waited for its group with cp.async.bulk.wait_group. "
             "The .read form waits only for the source.";
    case Queue::Matrix:
      return "A wgmma reads shared memory until wgmma.wait_group has covered its group. Wait before the stage is "
             "released or refilled.";
    default:
      return "The copy is in flight until the phase of its mbarrier completes. Wait for that phase, by its parity, "
             "before this access.";
  }
}

std::string_view hintForCause(const Message& race) {
  switch (race.cause) {
    case Cause::NoAcquire:
      return "The earlier access was released, but the later thread did not acquire it. Read the flag, take the lock "
             "or "
             "wait for the mbarrier with acquire order, or put a fence after that, in a scope that has both threads.";
    case Cause::NarrowRelease:
      return "The earlier access was released in a scope that leaves out the later thread. Widen the fence or the "
             "atomic: __threadfence(), not __threadfence_block(), orders for other blocks.";
    case Cause::InFlight:
      return hintForQueue(static_cast<Queue>(race.peer.queue != 0 ? race.peer.queue : race.mine.queue));
    case Cause::BeforeWait:
      return "A programmatic dependent launch overlaps the kernel before it until it calls "
             "cudaGridDependencySynchronize(). Move this access after that call.";
    case Cause::LockOrder:
      return "A lock ordered the two this time, but they race if the threads take it in the other order. Put both "
             "accesses inside the lock, with a fence after taking it and another before leaving it.";
    case Cause::Unordered:
      break;
  }
  return "";
}

std::string_view hintForBlocks(const Message& race) {
  if (either(race, Strength::BlockAtomic))
    return "An atomic whose scope is the block does not guard against other blocks.";
  if (either(race, Strength::ClusterAtomic))
    return "An atomic whose scope is the cluster does not guard against other clusters.";
  if (race.shared) return "A block's barrier does not order its cluster. Put cluster.sync() between the accesses.";
  return "No barrier orders different blocks. Use atomics, a second buffer, or a second launch. A flag or a lock "
         "orders only what precedes its release: a fence, then the atomic write.";
}

std::string limitOf(Topic limit, const Site& kernel) {
  switch (limit) {
    case Topic::Unfollowed:
      return "it synchronizes through more fences, flags and locks than could be followed. Raise "
             "CUSAN_KERNELS_SHADOW_MIB, or run a smaller input";
    case Topic::ShadowFull:
      return "it touched more memory than the shadow holds. Raise CUSAN_KERNELS_SHADOW_MIB, or run a smaller input";
    case Topic::ClockFull:
      return "a thread passed more barriers and fences than can be counted. Run fewer steps in one launch";
    case Topic::GridTooLarge:
      return "it has more blocks than can be numbered, and was only sampled. Launch fewer than 16,777,216";
    case Topic::UnknownTensorMap:
      return "it copies by a tensor map that was made or changed on the device, or has interleaved or packed "
             "elements. Make the map with cuTensorMapEncodeTiled";
    case Topic::RestrictedFence:
      return "its threads hand over global memory, and it has a fence with sync_restrict, which orders only shared "
             "memory. Check it with whole fences";
    case Topic::UnknownTiles:
      return "the barriers of its tiles of several warps cannot be told apart in code for GPUs before sm_80. Build it "
             "for a later one";
    default:
      if (!kernel.unfollowed.empty()) return "CuSan does not follow " + kernel.unfollowed + ". Check that by hand";
      return "it calls a function that has no probes. Build all device code with --cusan-kernels";
  }
}

}  // namespace

bool isLowerClass(const Message& race) {
  return race.cause == Cause::LockOrder || device::writeSameValue(race.mine, race.peer) ||
         either(race, Strength::Volatile);
}

std::string_view hintFor(const Message& race, const Site& site) {
  if (race.topic == Topic::UnknownOrigin) {
    return "The value changed while this thread relied on it. The writer is an unwatched block, another kernel or the "
           "host. CUSAN_KERNELS=exact names a writer in the same kernel.";
  }
  if (device::writeSameValue(race.mine, race.peer)) {
    return "Both threads write the same value. If that is meant, comment the line with cusan:intended-race.";
  }
  if (race.cause != Cause::Unordered) return hintForCause(race);
  if (either(race, Strength::Volatile)) {
    return device::isAtomic(race.mine.kind) || device::isAtomic(race.peer.kind)
               ? "A volatile access is not atomic, and a volatile write can undo an atomic one. Make both atomic."
               : "volatile orders nothing. Put a barrier between the accesses, or use atomics.";
  }
  if (race.mine.block != race.peer.block) return hintForBlocks(race);
  if (!site.frames.empty() && site.frames[0].file.ends_with(".py")) {
    return "A program's elements are spread over its threads, which run in any order. Put a barrier between the "
           "accesses (in Triton, tl.debug_barrier()), or use atomics.";
  }
  return race.topic == Topic::IntraWarp
             ? "Lanes do not run in lockstep. Put __syncwarp() between the accesses, use atomics, or let one lane "
               "write."
             : "Put __syncthreads() between the accesses, use atomics, or let one thread write.";
}

std::string explainLimit(Topic limit, const Site& kernel) {
  return "Kernel " + kernel.kernel + " was not checked in full: " + limitOf(limit, kernel) +
         ", or name the kernel in CUSAN_KERNELS_EXCLUDE.";
}

}  // namespace cusan::probes
