// The verdict on a conflict that neither program order nor a barrier of a block or a warp orders.
#pragma once

#include "runtime/device/groups.h"
#include "runtime/device/locks.h"

namespace cusan::device {

/// A record without what does not bear on its order.
CUSAN_INLINE Words momentOf(Record record) {
  record.site = 1;
  record.value = 0;
  record.kind = kindOf(Strength::Plain, isWrite(record.kind));
  return __builtin_bit_cast(Words, record);
}

CUSAN_INLINE bool isOutOfTicks(const Thread& thread, const Conflict& conflict) {
  const Record peer = conflict.peer;
  const Distance apart = thread.id.traits.synchronizes != 0 ? Distance::Warp : distance(conflict.mine, peer);
  return !isAsynchronous(peer) && ((apart != Distance::Grid && peer.epoch == largest(kEpochBits)) ||
                                   (apart == Distance::Warp && peer.tick == largest(kTickBits)));
}

/// Whether the log orders the conflict. If not, `cause` says what is missing.
CUSAN_OUT_OF_LINE Answer followLog(Thread& thread, const Conflict& conflict, uint32_t word, Cause& cause) {
  Follower& me = thread.follower;
  const Record peer = conflict.peer;
  const Words moment = momentOf(peer);
  const auto remembered = __builtin_bit_cast(Words, me.ordered);
  if (moment.low == remembered.low && moment.high == remembered.high) return Answer::Yes;

  // What goes past the caches needs no fence to see what was released.
  Question question{peer, {}, 0, strengthOf(conflict.mine.kind) != Strength::Plain, 0};
  bool isExact = true;
  if (isAsynchronous(peer)) {
    if (hasWaitedFor(thread, peer)) return Answer::Yes;
    question.flying = peer;
    isExact = complete(thread, question.access);
  }
  const bool isBehind = question.access.site != 0 && isBehindBarrier(thread, thread.id, question.access);
  if (!isBehind && wasReported(thread, conflict)) return Answer::No;
  const Outcome outcome = isBehind ? Outcome{Answer::Yes, true} : ask(thread, question);
  if (outcome.answer == Answer::Yes && !question.isSeeingEnough) me.ordered = __builtin_bit_cast(Record, moment);
  if (outcome.answer != Answer::No) return outcome.answer;
  if (!isExact) return Answer::Unknown;
  // The write of a flag comes before whoever has seen it, though it comes after its own fence.
  if (isWrite(peer.kind) && strengthOf(peer.kind) != Strength::Plain && !isAsynchronous(peer)) {
    const Answer asFlag = ask(thread, {peer, {}, word, true, 0}).answer;
    if (asFlag != Answer::No) return asFlag;
  }

  if (isAsynchronous(peer)) {
    cause = Cause::InFlight;
  } else if (outcome.wasReleased && !question.isSeeingEnough) {
    question.isSeeingEnough = true;
    if (ask(thread, question).answer == Answer::Yes) cause = Cause::NoAcquire;
  }
  return Answer::No;
}

/// Whether the peer's block has released the access within a scope that leaves this thread out, and within no other.
CUSAN_OUT_OF_LINE bool wasReleasedTooNarrowly(const Thread& thread, Record peer) {
  constexpr uint32_t kMostSteps = 64;
  const Question question{peer, {}, 0, false, 0};
  const Scope apart = scopeBetween(thread.id.block, peer.block);
  Link link = latestListed(thread, keyOf(Listed::OfBlock, peer.block));
  Node node{};
  bool isReleased = false;
  for (uint32_t steps = 0; link != 0 && steps < kMostSteps; ++steps, link = node.links.earlierOfBlock) {
    read(thread, link, node);
    if (!covers(node, question) || node.scope == kNoScope) continue;
    if (node.scope >= static_cast<uint32_t>(apart)) return false;
    isReleased = true;
  }
  return isReleased;
}

/// Whether an order that the log shows may rest on a fence that does not cover the conflict's memory.
CUSAN_INLINE bool mayRestOnRestrictedFence(const Thread& thread, const Conflict& conflict) {
  return !conflict.shared && !isAsynchronous(conflict.peer) &&
         findObject(thread, keyOf(Listed::RestrictedFence, 0), IfAbsent::Nothing) != 0;
}

/// `word` names the four bytes that both access.
template <bool kMayFollow>
CUSAN_OUT_OF_LINE void judge(Thread& thread, const Conflict& conflict, uint32_t word) {
  const Record peer = conflict.peer;
  // A thread comes after the atomics whose result it has read, as when it resets a counter. Those that come later will
  // meet its access, but for its own warp's, which are told together with its own.
  const bool hasRead =
      !isAtomic(conflict.mine.kind) && word == thread.observedWord && isWrite(peer.kind) && isAtomic(peer.kind);
  if (hasRead && (isWrite(conflict.mine.kind) || distance(conflict.mine, peer) > Distance::Warp)) return;
  if (isOutOfTicks(thread, conflict)) return reportLimit(thread, Topic::ClockFull);
  Cause cause = Cause::Unordered;
  if (follows<kMayFollow>(thread.id)) {
    const Answer answer = followLog(thread, conflict, word, cause);
    if (answer == Answer::Yes && mayRestOnRestrictedFence(thread, conflict))
      reportLimit(thread, Topic::RestrictedFence);
    if (answer == Answer::Yes) return holdAgainstLock(thread, conflict);
    if (answer == Answer::Unknown) return reportLimit(thread, Topic::Unfollowed);
    thread.follower.lock.isInformed = true;
  }
  if (wasReported(thread, conflict)) return;
  if (follows<kMayFollow>(thread.id) && cause == Cause::Unordered && wasReleasedTooNarrowly(thread, peer)) {
    cause = Cause::NarrowRelease;
  }
  reportRace(thread, conflict, cause);
}

}  // namespace cusan::device
