// Whether a chain of releases and acquires leads from an access to the running thread. The search goes back from what
// the thread knows. It also looks at the releases that followed the access: if there are none it is over, nothing
// before the first matters, and whoever has seen a later release on the same list has seen that one.
#pragma once

#include "runtime/device/frontier.h"
#include "runtime/device/releases.h"

namespace cusan::device {

enum class Answer : uint8_t { No, Yes, Unknown };

struct Question {
  /// The access, or what it became at its wait. Empty if it is still in flight.
  Record access;
  /// The access if it is asynchronous, else empty.
  Record flying;
  /// If not 0, the access wrote this word, and only its thread's releases of the word count.
  uint32_t word;
  /// Whether to have seen a release is enough, without an acquire.
  bool isSeeingEnough;
  /// An observation that does not count.
  Link leftOut;
};

CUSAN_INLINE bool covers(const Cover& cover, uint32_t thread, Record access) {
  if (access.epoch != cover.epoch) return access.epoch < cover.epoch;
  if (access.thread == thread) return precedes(access, cover.tick);
  if (access.thread / kWarpSize != thread / kWarpSize) return false;
  const uint32_t heard = isWrite(access.kind) ? cover.heard[1] : cover.heard[0];
  return precedes(access, (heard >> access.thread % kWarpSize & 1) != 0 ? cover.met : cover.floor);
}

CUSAN_INLINE bool covers(const Node& node, const Question& question) {
  if (node.type != NodeType::Release) return false;
  const Record flying = question.flying;
  if (flying.site != 0 && node.block == flying.block && sharesGroups(flying, node.thread) &&
      static_cast<uint32_t>(node.queue) == flying.queue) {
    const uint32_t group = node.release.subject;
    if (node.queue == Queue::Signalled ? stampOf(flying) == group : stampOf(flying) <= group) return true;
  }
  const Record access = question.access;
  if (access.site == 0 || node.block != access.block) return false;
  if (question.word != 0) return node.thread == access.thread && node.release.subject == question.word;
  return covers(node.release.cover, node.thread, access);
}

class Search {
 public:
  CUSAN_INLINE Search(Thread& thread, const Question& question)
      : thread_(thread), question_(question), frontier_(thread) {}

  /// Nearly every answer is a few steps away, and is yes.
  CUSAN_OUT_OF_LINE Answer run() {
    const Record access = question_.flying.site != 0 ? question_.flying : question_.access;
    const uint64_t ofBlock = keyOf(Listed::OfBlock, access.block);
    gather(keyOf(Listed::OfThread, access.block, access.thread), false, 24);
    if (leadCount_ != 0 && walk(false) == Answer::Yes) return Answer::Yes;
#pragma unroll 1
    for (uint32_t steps = 16;; steps *= 16) {
      const bool isWhole = gather(ofBlock, true, steps);
      if (isWhole && leadCount_ == 0) return Answer::No;
      if (leadCount_ != 0 && walk(false) == Answer::Yes) return Answer::Yes;
      if (!isWhole && steps < kLongestList) continue;
      if (!isWhole) earliest_ = 0;
      return walk(true);
    }
  }

  /// After `run`: whether the access was released at all.
  [[nodiscard]] CUSAN_INLINE bool wasReleased() const { return leadCount_ != 0; }

 private:
  static constexpr uint32_t kLongestList = 4096;
  static constexpr uint32_t kLeads = 8;

  /// The first release of the access on a list.
  struct Lead {
    Link object;
    Link release;
  };

  /// Takes the leads from a thread's or a block's list. False if it was too long.
  CUSAN_OUT_OF_LINE bool gather(uint64_t key, bool ofBlock, uint32_t steps) {
    Link link = latestListed(thread_, key);
    for (; link != 0; --steps) {
      if (steps == 0) return false;
      read(thread_, link, node_);
      if (covers(node_, question_)) addLead({node_.object, link});
      // Such a copy arrives once.
      if (leadCount_ != 0 && question_.flying.queue == static_cast<uint32_t>(Queue::Signalled)) break;
      const bool isOrdinary = question_.flying.site == 0;
      if (node_.type == NodeType::Release && isOrdinary && node_.release.epoch < question_.access.epoch) break;
      link = ofBlock ? node_.links.earlierOfBlock : node_.links.earlierOfThread;
    }
    return true;
  }

  CUSAN_INLINE void addLead(Lead lead) {
    if (lead.release < earliest_) earliest_ = lead.release;
#pragma unroll 1
    for (uint32_t i = 0; i < leadCount_ && i < kLeads; ++i) {
      if (leads_[i].object != lead.object) continue;
      if (lead.release < leads_[i].release) leads_[i] = lead;
      return;
    }
    leads_[leadCount_++ % kLeads] = lead;
  }

  [[nodiscard]] CUSAN_INLINE bool hasLead(Link object, Link until) const {
#pragma unroll 1
    for (uint32_t i = 0; i < leadCount_ && i < kLeads; ++i) {
      if (leads_[i].object == object && leads_[i].release <= until) return true;
    }
    return false;
  }

  /// A shallow walk takes the nearest nodes first, and leaves lists of releases alone. A deep one takes the latest
  /// first, so that it comes to each node once.
  CUSAN_OUT_OF_LINE Answer walk(bool deep) {
    frontier_.restart(deep ? Frontier::Order::Latest : Frontier::Order::FirstIn);
    isCut_ = false;
    add(thread_.follower.known, 0);
    Link previous = 0;
    for (uint32_t steps = deep ? 1 << 17 : 24; !frontier_.isEmpty(); --steps) {
      if (steps == 0) return Answer::Unknown;
      const Knowledge at = frontier_.take();
      // The way that reaches widest came first.
      if (deep && linkOf(at) == previous) continue;
      previous = linkOf(at);
      read(thread_, linkOf(at), node_);
      if (deep && node_.links.linkedAt < earliest_) continue;
      if (covers(node_, question_)) return Answer::Yes;
      if (node_.type == NodeType::Observation && linkOf(at) != question_.leftOut && cross(reachOf(at))) {
        return Answer::Yes;
      }
      const Links links = node_.links;
      const bool followsList = deep || node_.type == NodeType::Join;
      add(node_.known, reachOf(at));
      if (followsList) add(links.earlier, reachOf(at));
    }
    return isCut_ ? Answer::Unknown : Answer::No;
  }

  /// Goes from an observation to the releases that it has acquired. True if one of them is a lead.
  CUSAN_INLINE bool cross(uint32_t reach) {
    const Observation& seen = node_.observation;
#pragma unroll 1
    for (uint32_t scope = 0; scope < kScopes; ++scope) {
      if (seen.latest[scope] == 0 || !(seen.acquired || scope < reach || question_.isSeeingEnough)) continue;
      if (hasLead(seen.objects[scope], seen.until)) return true;
      // A fence after a barrier acquires what another thread saw before it.
      add(knowledgeOf(seen.latest[scope]), seen.ofBarrier ? reach : 0);
    }
    return false;
  }

  CUSAN_INLINE void add(Knowledge knowledge, uint32_t reach) {
    if (knowledge != 0 && !frontier_.add(widened(knowledge, reach))) isCut_ = true;
  }

  const Thread& thread_;
  const Question& question_;
  Node node_;
  std::array<Lead, kLeads> leads_;
  uint32_t leadCount_ = 0;
  /// No release of the access is earlier.
  Link earliest_ = ~0U;
  Frontier frontier_;
  /// Whether the frontier has lost a node.
  bool isCut_ = false;
};

struct Outcome {
  Answer answer;
  bool wasReleased;
};

CUSAN_OUT_OF_LINE Outcome ask(Thread& thread, const Question& question) {
  keepObservation(thread);
  Search search(thread, question);
  const Answer answer = search.run();
  return {isLogFull(thread) ? Answer::Unknown : answer, search.wasReleased()};
}

}  // namespace cusan::device
