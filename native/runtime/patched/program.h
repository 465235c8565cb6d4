// The functions of an image's units, and what each kernel does together with all that it calls.
#pragma once

#include <deque>

#include "runtime/patched/events.h"

namespace cusan::patched {

struct Body {
  const Module& module;
  const Function& function;
  Flow flow;
  Events events;
};

/// What a kernel may run.
struct Reach {
  /// Its own is the first.
  std::vector<const Body*> bodies;
  /// It recurses or calls through a pointer, so that the driver cannot size its stack.
  bool isUnbounded = false;

  [[nodiscard]] device::Traits traits() const;
  [[nodiscard]] bool mayWaitForBlocks() const;
  /// The names in one of the bodies' sets, parted by commas.
  [[nodiscard]] std::string list(std::set<Text> Events::* names) const;
};

class Program {
 public:
  Program(std::vector<Unit> units, Locations& locations);

  [[nodiscard]] const std::deque<Module>& modules() const { return modules_; }
  [[nodiscard]] const std::deque<Body>& bodies() const { return bodies_; }
  [[nodiscard]] bool isOfSystem(Text function) const { return system_.contains(function); }
  /// Whether it has shared memory that is Triton's own, and gets no probes.
  [[nodiscard]] bool skipsShared() const { return skipsShared_; }
  [[nodiscard]] Reach reachOf(const Body& kernel) const;

 private:
  void findSystemFunctions();
  void visit(const Body& body, Reach& reach, std::set<const Body*>& callers) const;

  std::deque<Module> modules_;
  std::deque<Body> bodies_;
  bool skipsShared_ = false;
  /// Units may each have a function of one name.
  std::multimap<Text, const Body*> byName_;
  SystemFunctions system_;
};

}  // namespace cusan::patched
