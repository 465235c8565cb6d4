// How a kernel tells the host: each thing once, and without ever waiting for it.
#pragma once

#include "runtime/device/thread.h"

namespace cusan::device {

/// True for the first caller with this PC and kind. With the table full it is always true: the mailbox is full too by
/// then, and counts what it drops.
CUSAN_INLINE bool should_report(uint64_t pc, uint32_t kind) {
  constexpr uint32_t kMostTries = 32;
  auto& reported = context().state->reported;
  const uint64_t token = siteToken(pc, kind);
  for (uint32_t tries = 0; tries < kMostTries; ++tries) {
    uint64_t* slot = &reported[(hash(token) + tries) % reported.size()];
    // A million threads may ask at once, and a load serves them all together.
    uint64_t held = load(slot);
    if (held == 0) held = compareAndSwap(slot, 0, token);
    if (held == 0 || held == token) return held == 0;
  }
  return true;
}

/// One PC for both ends of a race, whichever came first.
CUSAN_INLINE uint64_t pairPc(uint32_t site, uint32_t other, bool lowerClass) {
  const uint64_t pair = site < other ? uint64_t{site} << kSiteBits | other : uint64_t{other} << kSiteBits | site;
  return ((uint64_t{context().module} << 2 * kSiteBits | pair) << 1 | uint64_t{lowerClass}) << kInstructionBits;
}

CUSAN_INLINE void send(const Message& message) {
  const uint32_t ticket = add(&context().state->messages, 1);
  Mailbox& mailbox = *context().mailbox;
  if (ticket >= context().mailboxSize) {
    *static_cast<volatile uint32_t*>(&mailbox.dropped) = ticket - context().mailboxSize + 1;
    return;
  }
  mailbox.messages[ticket] = message;
  fence();
  *static_cast<volatile uint32_t*>(&mailbox.messages[ticket].ready) = 1;
}

CUSAN_OUT_OF_LINE void reportRace(Traits traits, Record mine, Record peer, uint64_t address, bool shared) {
  Topic topic = distance(mine, peer) == Distance::Warp ? Topic::IntraWarp : Topic::Race;
  if (peer.site == 0) topic = Topic::UnknownOrigin;
  if (!should_report(pairPc(mine.site, peer.site, writeSameValue(mine, peer)), static_cast<uint32_t>(topic))) return;
  const auto granule = static_cast<uint8_t>(1 << (shared ? traits.sharedShift : traits.globalShift));
  send({mine, peer, address, shape().grid, shape().block, context().module, traits.site, topic, granule, shared, 0});
}

/// Says that a kernel could not be checked in full.
CUSAN_OUT_OF_LINE void reportLimit(Traits traits, Topic topic) {
  if (!should_report(pairPc(traits.site, 0, false), static_cast<uint32_t>(topic))) return;
  send({{}, {}, 0, {}, {}, context().module, traits.site, topic, 0, false, 0});
}

}  // namespace cusan::device
