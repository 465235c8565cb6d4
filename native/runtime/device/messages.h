// How a kernel tells the host: each thing once, and without ever waiting for it.
#pragma once

#include "runtime/device/thread.h"

namespace cusan::device {

/// The slot that has the token, or else the free one that would take it. Null if the table is full.
CUSAN_INLINE uint64_t* slotOfToken(const Context& context, uint64_t token) {
  constexpr uint32_t kMostTries = 32;
  auto& reported = context.state->reported;
#pragma unroll 1
  for (uint32_t tries = 0; tries < kMostTries; ++tries) {
    uint64_t* slot = &reported[(hash(token) + tries) % reported.size()];
    // A million threads may ask at once, and a load serves them all together.
    const uint64_t held = load(slot);
    if (held == 0 || held == token) return slot;
  }
  return nullptr;
}

/// True for the first caller with this PC and kind. With the table full it is always true: the mailbox is full too by
/// then, and counts what it drops.
CUSAN_INLINE bool should_report(const Context& context, uint64_t pc, uint32_t kind) {
  const uint64_t token = siteToken(pc, kind);
  while (uint64_t* slot = slotOfToken(context, token)) {
    const uint64_t held = load(slot) == token ? token : compareAndSwap(slot, 0, token);
    if (held == 0 || held == token) return held == 0;
  }
  return true;
}

/// One PC for both ends of a race, whichever came first.
CUSAN_INLINE uint64_t pairPc(const Context& context, uint32_t site, uint32_t other, bool lowerClass) {
  const uint64_t pair = site < other ? uint64_t{site} << kSiteBits | other : uint64_t{other} << kSiteBits | site;
  return ((uint64_t{context.module} << 2 * kSiteBits | pair) << 1 | uint64_t{lowerClass}) << kInstructionBits;
}

CUSAN_INLINE Topic topicOf(const Conflict& conflict) {
  if (conflict.peer.site == 0) return Topic::UnknownOrigin;
  const bool isOfOneLaunch = conflict.mine.launch == conflict.peer.launch;
  const bool isInStep = isOfOneLaunch && !isAsynchronous(conflict.mine) && !isAsynchronous(conflict.peer);
  return isInStep && distance(conflict.mine, conflict.peer) == Distance::Warp ? Topic::IntraWarp : Topic::Race;
}

/// Whether the same two sites have been reported in the same way, so that there is nothing to find out.
CUSAN_OUT_OF_LINE bool wasReported(const Thread& thread, const Conflict& conflict) {
  const uint64_t pc =
      pairPc(context(thread), conflict.mine.site, conflict.peer.site, writeSameValue(conflict.mine, conflict.peer));
  const uint64_t token = siteToken(pc, static_cast<uint32_t>(topicOf(conflict)));
  const uint64_t* slot = slotOfToken(context(thread), token);
  return slot != nullptr && load(slot) == token;
}

/// Sends the message unless one with this PC has gone.
CUSAN_OUT_OF_LINE void sendOnce(const Thread& thread, uint64_t pc, const Message& message) {
  const Context& shared = context(thread);
  if (!should_report(shared, pc, static_cast<uint32_t>(message.topic))) return;
  const uint32_t ticket = add(&shared.state->messages, 1);
  Mailbox& mailbox = *shared.mailbox;
  if (ticket >= shared.mailboxSize) {
    *static_cast<volatile uint32_t*>(&mailbox.dropped) = ticket - shared.mailboxSize + 1;
    return;
  }
  mailbox.messages[ticket] = message;
  fenceForHost();
  *static_cast<volatile uint32_t*>(&mailbox.messages[ticket].ready) = 1;
}

CUSAN_INLINE Message messageOf(const Thread& thread, Topic topic) {
  Message message{};
  message.extents = message.peerExtents = shape().extents;
  message.module = message.peerModule = context(thread).module;
  message.kernel = message.peerKernel = thread.id.traits.site;
  message.topic = topic;
  return message;
}

CUSAN_INLINE Record asTheProgramMadeIt(Record record) {
  if (strengthOf(record.kind) == Strength::Flag) record.kind = kindOf(Strength::Volatile, true);
  return record;
}

CUSAN_INLINE Message messageOf(const Thread& thread, const Conflict& conflict, Cause cause) {
  Message message = messageOf(thread, topicOf(conflict));
  message.mine = asTheProgramMadeIt(conflict.mine);
  message.peer = asTheProgramMadeIt(conflict.peer);
  message.address = conflict.address;
  message.cause = cause;
  message.granule = static_cast<uint8_t>(1 << shiftOf(thread.id, conflict.shared));
  message.shared = conflict.shared;
  return message;
}

CUSAN_OUT_OF_LINE void reportRace(const Thread& thread, const Conflict& conflict, Cause cause = Cause::Unordered) {
  const bool lowerClass = writeSameValue(conflict.mine, conflict.peer) || cause == Cause::LockOrder;
  sendOnce(thread, pairPc(context(thread), conflict.mine.site, conflict.peer.site, lowerClass),
           messageOf(thread, conflict, cause));
}

/// Says that a kernel could not be checked in full.
CUSAN_OUT_OF_LINE void reportLimit(const Thread& thread, Topic topic) {
  sendOnce(thread, pairPc(context(thread), thread.id.traits.site, 0, false), messageOf(thread, topic));
}

}  // namespace cusan::device
