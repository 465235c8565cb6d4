// What the runtime asks of libCusanObserver.so, the one part that needs the Compute Sanitizer API. The runtime works
// without it. All but `patchedAny` and `isPatched` are for one thread at a time, and go by the current context.
#pragma once

#include "runtime/observer/table.h"
#include "runtime/report/report.h"

namespace cusan::observer {

/// Says which of a call's kernels note their accesses, and under which tag.
class Aim {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  /// `node` is a graph's, or null.
  virtual uint32_t tagFor(void* function, void* node) = 0;

 protected:
  ~Aim() = default;
};

struct Runtime {
  void* (*findDriverFunction)(const char* name);
  /// Called for every launch on its thread, whichever way it has reached the driver.
  void (*sawLaunch)();
};

/// What returns text returns null, or why it has failed.
class Observer {
 public:
  /// Before the driver starts.
  virtual const char* start(const Runtime& runtime) = 0;

  /// These three wait until the context is idle.
  virtual const char* patch(void* module) = 0;
  virtual void unpatch(void* module) = 0;
  virtual void unpatchAll() = 0;
  virtual bool patchedAny() = 0;
  virtual bool isPatched(void* module) = 0;

  /// For the calling thread's launches from now on. False while an earlier harvest is overdue.
  virtual bool aim(Aim* aim) = 0;
  /// Waits for the stream's work, and gives what it noted under the first `tags` tags. Null if that fails, or takes
  /// longer than `seconds`. Valid until the next call.
  virtual const Harvest* harvest(void* stream, uint32_t tags, uint32_t seconds) = 0;
  /// Where an instruction of a kernel stands in the source, or null. It lasts as long as the process.
  virtual const Frame* lineAt(void* module, const char* mangledName, uint64_t pc) = 0;

 protected:
  ~Observer() = default;
};

/// The library's one export, an `Observer* ()`. Its name changes with this file and table.h.
#define CUSAN_OBSERVER_ENTRY cusanObserver1

}  // namespace cusan::observer
