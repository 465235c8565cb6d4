// The detector's memory in one CUDA context, and the modules that have been given it.
#pragma once

#include <map>
#include <memory>

#include "runtime/common/driver.h"
#include "runtime/device/abi.h"
#include "runtime/probes/coverage.h"
#include "runtime/probes/failure.h"
#include "runtime/probes/options.h"
#include "runtime/probes/reporter.h"

namespace cusan::probes {

class Device {
 public:
  /// In the current context. A failure is reported, and leaves the context's kernels unchecked.
  Device(void* context, uint64_t id, const Options& options);

  [[nodiscard]] uint64_t id() const { return id_; }
  [[nodiscard]] bool ready() const { return ready_; }
  [[nodiscard]] device::State* state() const { return shared_.state; }

  /// Returns what the module's probes must be given.
  device::Context addModule(std::unique_ptr<Sites> sites);
  /// For a kernel that is checked. `key` is its `device::kernelKey`.
  void addKernel(void* driverModule, std::string_view mangledName, uint64_t key);
  /// 0 for one that is not.
  [[nodiscard]] uint64_t keyOf(void* driverModule, const std::string& mangledName) const;

  /// Calls the driver, and reports a failure.
  template <typename... Arguments>
  static bool call(const char* name, Arguments... arguments) {
    return succeeded(name, callDriver(name, arguments...));
  }
  /// Done when it returns. It waits for none of the program's streams.
  bool upload(void* to, const void* from, size_t bytes);

  void drain(Reporter& reporter);
  /// Waits, though not for ever, for the kernels that still run, and drains. The launches are counted the first time.
  void finish(Reporter& reporter, Coverage& coverage);

 private:
  static bool succeeded(const char* name, Result result, std::string_view advice = "");
  template <typename T>
  bool allocate(T*& memory, size_t bytes);
  template <typename T>
  bool share(T*& onDevice, void* onHost);
  bool allocateShadow();
  bool allocateAll();

  void* context_;
  uint64_t id_;
  const Options& options_;
  void* stream_ = nullptr;
  device::Context shared_{};
  /// Where the host sees `shared_.mailbox`. Never unmapped, so it outlives the context.
  device::Mailbox* mailbox_ = nullptr;
  bool ready_ = false;
  bool counted_ = false;
  std::vector<std::unique_ptr<Sites>> modules_;
  std::map<std::pair<void*, std::string>, uint64_t> keys_;
  uint32_t drained_ = 0;
  uint32_t dropped_ = 0;
};

}  // namespace cusan::probes
