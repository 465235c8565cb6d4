#include "runtime/probes/modules.h"

#include "runtime/common/notes.h"
#include "runtime/kernels/formulas.h"
#include "runtime/probes/site_notes.h"

namespace cusan::probes {
namespace {

struct Variable {
  void* address = nullptr;
  size_t size = 0;
};

class Loader {
 public:
  Loader(void* driverModule, Device& device, const Options& options)
      : driverModule_(driverModule), device_(device), options_(options) {
    auto sites = std::make_unique<SiteNotes>();
    sites_ = sites.get();
    context_ = device.addModule(std::move(sites));
  }

  void load(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) chainOffers(note);
    for (const std::string& note : notes) loadTable(note);
    if (sites_->count() == 0)
      reportFailure("Some kernels were not checked for races: their probes' variables are missing.");
  }

 private:
  /// One of the variables that go with a note. It has no address if the device's code lacks it.
  [[nodiscard]] Variable findVariable(std::string_view prefix, std::string_view note) const {
    Variable found;
    const std::string name = std::string(prefix).append(SiteNotes::suffixOf(note));
    const Result result = callDriver("cuModuleGetGlobal_v2", &found.address, &found.size, driverModule_, name.c_str());
    return result == 0 ? found : Variable{};
  }

  void chainOffers(std::string_view note) {
    const Variable table = findVariable(device::kOffersPrefix, note);
    if (table.address == nullptr) return;
    auto* first = static_cast<device::Offer*>(table.address);
    const device::Offer last{nullptr, context_.offers};
    if (device_.upload(first + (table.size / sizeof(last)) - 1, &last, sizeof(last))) context_.offers = first;
  }

  bool enable(const SiteNotes::Kernel& kernel) {
    const Site site = sites_->find(kernel.number).value_or(Site{});
    if (!options_.checks(site.kernel)) return false;
    if ((site.marks & device::kNoRoom) != 0) {
      reportFailure("Kernel " + site.kernel +
                    " was not checked for races: it may wait for other blocks, and its __launch_bounds__ leave no "
                    "registers for probes. Build it without -fgpu-rdc, or name it in CUSAN_KERNELS_EXCLUDE.");
      return false;
    }
    device_.addKernel(driverModule_, kernel.mangledName, device::kernelKey(context_.module, kernel.number));
    return true;
  }

  void loadTable(std::string_view note) {
    void* context = findVariable(device::kContextPrefix, note).address;
    void* enabled = findVariable(device::kEnabledPrefix, note).address;
    // The note is that of another architecture.
    if (context == nullptr || enabled == nullptr) return;
    context_.siteBase = sites_->count();
    const auto kernels = sites_->add(note);
    if (sites_->count() >= 1U << device::kSiteBits) {
      reportFailure(
          "Some kernels were not checked for races: their module has over 262,143 places that access memory.");
      return;
    }
    std::vector<uint8_t> checks;
    checks.reserve(kernels.size());
    for (const auto& kernel : kernels) checks.push_back(enable(kernel) ? 1 : 0);
    if (device_.upload(context, &context_, sizeof(context_))) device_.upload(enabled, checks.data(), checks.size());
  }

  void* driverModule_;
  Device& device_;
  const Options& options_;
  SiteNotes* sites_;
  device::Context context_;
};

bool hasOtherVersion(std::string_view fatBinary) {
  const std::string ours = std::string(kNoteMagic).append(device::kSitesTopic).append("\n");
  const std::string any = ours.substr(0, ours.rfind('.') + 1);
  for (size_t at = fatBinary.find(any); at != std::string_view::npos; at = fatBinary.find(any, at + 1)) {
    if (!fatBinary.substr(at).starts_with(ours)) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> readSiteNotes(std::string_view fatBinary) {
  if (hasOtherVersion(fatBinary)) {
    reportFailure("Some kernels were not checked for races: another version of CuSan compiled them. Rebuild them.");
  }
  std::vector<std::string> notes;
  for (const std::string_view note : findNotes(fatBinary, device::kSitesTopic)) {
    // Architectures often have the same sites.
    if (std::ranges::find(notes, note) == notes.end()) notes.emplace_back(note);
  }
  return notes;
}

void load(const Module& module, Device& device, const Options& options) {
  const BesideCapture beside;
  void* function = module.hostStub != nullptr ? module.functionOf(module.hostStub) : nullptr;
  void* driverModule = nullptr;
  if (function == nullptr || !Device::call("cuFuncGetModule", &driverModule, function)) return;
  Loader(driverModule, device, options).load(module.notes);
}

}  // namespace cusan::probes
