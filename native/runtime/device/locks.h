// A lock orders whatever its holders do, in the order in which they happened to take it. So a fault on one side shows
// only in one of the two orders. This finds it in the other too: a missing fence, and an access beside a section that
// learnt nothing from the holder before. A lock is a word that two threads each took from the same value by an atomic,
// changed by taking it, and then wrote.
#pragma once

#include "runtime/device/messages.h"
#include "runtime/device/search.h"

namespace cusan::device {

inline constexpr Ticks kNever = {0xFFFF, 0xFFFF};

CUSAN_INLINE void acquireInSection(Thread& thread, Scope scope) {
  Lock& lock = thread.follower.lock;
  for (uint32_t i = 0; lock.isHeld && i <= static_cast<uint32_t>(scope); ++i) {
    if (lock.section.acquired[i][0] == kNever[0]) lock.section.acquired[i] = ticksOf(thread);
  }
}

/// Before an atomic that reads and writes a word.
CUSAN_OUT_OF_LINE void mayTakeLock(Thread& thread, Place place, uint32_t how, uint32_t expected) {
  Lock& lock = thread.follower.lock;
  const bool retries = lock.isHeld && lock.section.word == wordOf(place) && lock.section.epoch == thread.id.epoch;
  lock = {};
  // A thread that makes many atomics must not run out of ticks for their sake.
  if (thread.clocks[0].tick > largest(kTickBits) / 2) return;
  if (!retries) advance(thread);
  const uint32_t value = (how & kExpects) != 0 ? expected : peek(place);
  lock.section = {wordOf(place), value, thread.id.epoch, ticksOf(thread), {kNever, kNever, kNever}, kNever};
  lock.isHeld = true;
  if ((how & kAcquires) != 0) acquireInSection(thread, scopeOf(how & kKindMask));
}

/// The section of the same lock that the peer's thread first left after its access.
CUSAN_OUT_OF_LINE bool findSection(const Thread& thread, Record peer, Section& found) {
  constexpr uint32_t kMostSteps = 12;
  const Section& mine = thread.follower.lock.section;
  Link link = latestListed(thread, keyOf(Listed::OfThread, peer.block, peer.thread));
  Node node{};
  found.word = 0;
  for (uint32_t steps = 0; link != 0; link = node.links.earlierOfThread) {
    if (++steps > kMostSteps) return false;
    read(thread, link, node);
    if (node.type != NodeType::Section) continue;
    if (node.section.epoch != peer.epoch || !precedes(peer, node.section.left)) break;
    if (node.section.word == mine.word) found = node.section;
  }
  return found.word != 0 && found.value == mine.value;
}

/// Whether the thread could have had the lock before the peer had, with nothing else between their accesses.
CUSAN_INLINE bool isOrderedByLockAlone(Thread& thread, Record peer, const Section& theirs) {
  Question question{peer, {}, 0, true, thread.follower.lock.observation};
  if (question.leftOut == 0 || ask(thread, question).answer != Answer::No) return false;
  question.access.tick = theirs.taken[isWrite(peer.kind) ? 1 : 0];
  return !isBehindBarrier(thread, thread.id, question.access) && ask(thread, question).answer == Answer::No;
}

/// For a conflict that releases have ordered.
CUSAN_OUT_OF_LINE void holdAgainstLock(Thread& thread, const Conflict& conflict) {
  Lock& lock = thread.follower.lock;
  if (lock.section.word == 0 || lock.section.epoch != thread.id.epoch || (!lock.isHeld && lock.isInformed)) return;
  const Record peer = conflict.peer;
  Section theirs{};
  if (isAsynchronous(peer) || isAsynchronous(conflict.mine) || !findSection(thread, peer, theirs)) {
    lock.isInformed |= lock.isHeld;
  } else if (!lock.isHeld) {
    if (isOrderedByLockAlone(thread, peer, theirs)) reportRace(thread, conflict, Cause::LockOrder);
  } else if (!precedes(peer, theirs.taken)) {
    const auto scope = static_cast<uint32_t>(scopeBetween(thread.id.block, peer.block));
    lock.isInformed = true;
    if (lock.lacksAcquire) return;
    lock.suspect = conflict;
    lock.isOutside = false;
    lock.lacksAcquire = precedes(peer, theirs.acquired[scope]) || precedes(conflict.mine, lock.section.acquired[scope]);
  } else if (!lock.isInformed && !lock.isOutside && isOrderedByLockAlone(thread, peer, theirs)) {
    lock.suspect = conflict;
    lock.isOutside = true;
  }
}

CUSAN_INLINE bool wouldRelease(const Thread& thread, uint32_t how, const Conflict& conflict) {
  const Follower& me = thread.follower;
  const auto scope = static_cast<uint32_t>(scopeBetween(thread.id.block, conflict.peer.block));
  return (how & kReleases) != 0 ||
         (scope < me.fencedScopes && covers(me.fences[scope].cover, thread.id.thread, conflict.mine));
}

/// Before the write that gives the word back.
CUSAN_OUT_OF_LINE void leaveLock(Thread& thread, Place place, uint32_t how) {
  Lock& lock = thread.follower.lock;
  keepObservation(thread);
  lock.isHeld = false;
  if (lock.section.epoch != thread.id.epoch || peek(place) == lock.section.value) {
    lock.section.word = 0;
    return;
  }
  advance(thread);
  lock.section.left = ticksOf(thread);
  Node node = newNode(thread, NodeType::Section);
  node.section = lock.section;
  appendAsOwn(thread, node);
  if (lock.suspect.mine.site == 0) return;
  if (lock.isOutside ? !lock.isInformed : lock.lacksAcquire || !wouldRelease(thread, how, lock.suspect)) {
    reportRace(thread, lock.suspect, Cause::LockOrder);
  }
}

}  // namespace cusan::device
