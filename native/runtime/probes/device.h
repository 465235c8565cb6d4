// The detector's memory in one CUDA context, and the modules that have been given it.
#pragma once

#include "runtime/common/driver.h"
#include "runtime/device/abi.h"
#include "runtime/probes/modules.h"
#include "runtime/probes/options.h"
#include "runtime/probes/reporter.h"

namespace cusan::probes {

/// Says why kernels went unchecked, which makes the run incomplete.
void reportFailure(std::string_view why);

class Device {
 public:
  /// In the current context. A failure is reported, and leaves the context's kernels unchecked.
  Device(void* context, uint64_t id, const Options& options);

  [[nodiscard]] uint64_t id() const { return id_; }

  /// Turns on the probes of the modules that have come since the last time.
  void load(const std::deque<Module>& modules);
  void drain(Reporter& reporter);
  /// Waits, though not for ever, for the kernels that still run, and drains for the last time.
  void finish(Reporter& reporter);

 private:
  template <typename... Arguments>
  bool call(const char* name, Arguments... arguments);
  template <typename T>
  bool allocate(T*& memory, size_t bytes);
  bool allocateAll();
  void load(const Module& module, LoadedModule& loaded);
  void chainOffers(void* driverModule, std::string_view note);
  void loadTable(void* driverModule, std::string_view note, LoadedModule& loaded);

  void* context_;
  uint64_t id_;
  const Options& options_;
  void* stream_ = nullptr;
  device::Context shared_{};
  /// Where the host sees `shared_.mailbox`. Never unmapped, so it outlives the context.
  device::Mailbox* mailbox_ = nullptr;
  bool ready_ = false;
  std::deque<LoadedModule> loaded_;
  uint32_t drained_ = 0;
  uint32_t dropped_ = 0;
};

}  // namespace cusan::probes
