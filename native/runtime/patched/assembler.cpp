#include "runtime/patched/assembler.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "runtime/common/files.h"

#ifndef CUSAN_TOOLKIT_BIN
#define CUSAN_TOOLKIT_BIN "/usr/local/cuda/bin"
#endif

// NOLINTBEGIN(modernize-avoid-c-arrays): the assembler fills them from the files that the build has made.
extern "C" [[gnu::visibility("hidden")]] const char cusanProbes75[];
extern "C" [[gnu::visibility("hidden")]] const char cusanProbes90[];
// NOLINTEND(modernize-avoid-c-arrays)
__asm__(
    ".pushsection .rodata\n"
    "cusanProbes75: .incbin \"probes-75.ptx\"\n .byte 0\n"
    "cusanProbes90: .incbin \"probes-90.ptx\"\n .byte 0\n"
    ".popsection");

namespace cusan::patched {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool writeFile(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  return file.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush().good();
}

/// That of the toolkit which this library was built with, or else of this machine's. Empty if there is none.
fs::path findTool(const char* name) {
  std::istringstream folders(CUSAN_TOOLKIT_BIN ":" + variable("CUDA_HOME") + "/bin:" + variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.starts_with('/') && access((fs::path(folder) / name).c_str(), X_OK) == 0) return fs::path(folder) / name;
  }
  return {};
}

/// A failure to keep something only costs time.
class Cache {
 public:
  /// For what `tool` makes of `input`.
  Cache(const fs::path& tool, const std::string& input) {
    const std::string home = variable("HOME").empty() ? "" : variable("HOME") + "/.cache";
    const fs::path caches = variable("XDG_CACHE_HOME").empty() ? home : variable("XDG_CACHE_HOME");
    if (caches.empty() && variable("CUSAN_CACHE").empty()) return;
    const fs::path root =
        variable("CUSAN_CACHE").empty() ? caches / "raceboard" / "cusan" : fs::path(variable("CUSAN_CACHE"));
    const std::string key = input + std::to_string(fs::file_size(tool, ignored_));
    path_ = root / "kernels" / (std::to_string(std::hash<std::string>()(key)) + "-" + std::to_string(key.size()));
  }

  std::string find() {
    fs::last_write_time(path_, fs::file_time_type::clock::now(), ignored_);
    return readFile(path_);
  }

  /// It appears whole. What nobody has used for two weeks goes.
  void keep(std::string_view bytes) {
    if (path_.empty()) return;
    fs::create_directories(path_.parent_path(), ignored_);
    const auto oldest = fs::file_time_type::clock::now() - std::chrono::days(14);
    for (fs::directory_iterator it(path_.parent_path(), ignored_); it != fs::directory_iterator();
         it.increment(ignored_)) {
      if (it->last_write_time(ignored_) < oldest) fs::remove(*it, ignored_);
    }
    std::string draft = path_.string() + ".XXXXXX";
    if (const int file = mkstemp(draft.data()); file < 0 || close(file) != 0) return;
    if (writeFile(draft, bytes)) fs::rename(draft, path_, ignored_);
    fs::remove(draft, ignored_);
  }

 private:
  fs::path path_;
  std::error_code ignored_;
};

class Assembler {
 public:
  Assembler(std::string architecture, std::string& failure)
      : architecture_(std::move(architecture)), failure_(failure) {}
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;
  ~Assembler() {
    std::error_code ignored;
    if (!folder_.empty()) fs::remove_all(folder_, ignored);
  }

  std::string assemble(const std::string& ptx, uint32_t registers) {
    return run("ptxas", {"-c", "-maxrregcount", std::to_string(registers)}, {ptx}, ".ptx");
  }
  std::string link(const Words& objects) { return run("nvlink", {}, objects, ".cubin"); }

 private:
  std::string run(const char* name, Words words, const Words& inputs, const char* extension) {
    if (!failure_.empty()) return {};
    const fs::path tool = findTool(name);
    if (tool.empty()) return fail(std::string(name) + " was not found. Put the CUDA toolkit on PATH, or set CUDA_HOME");
    words.insert(words.begin(), {tool, "-arch", architecture_});
    std::string key;
    for (const Words& part : {std::cref(words), std::cref(inputs)}) {
      for (const std::string& word : part) key.append(word).push_back('\0');
    }
    Cache cache(tool, key);
    if (std::string kept = cache.find(); !kept.empty()) return kept;
    if (!makeFolder()) return fail("no folder could be made in TMPDIR");
    for (const std::string& input : inputs) {
      words.push_back(folder_ / (std::to_string(++files_) + extension));
      if (!writeFile(words.back(), input)) return fail("TMPDIR has no room");
    }
    const fs::path output = folder_ / std::to_string(++files_);
    words.insert(words.end(), {"-o", output});
    std::string made = execute(words) ? readFile(output) : "";
    if (made.empty()) return fail(std::string(name) + " failed on its probed code (" + firstError() + ")");
    cache.keep(made);
    return made;
  }

  bool makeFolder() {
    std::string pattern = (variable("TMPDIR").empty() ? "/tmp" : variable("TMPDIR")) + "/cusan-XXXXXX";
    if (folder_.empty() && mkdtemp(pattern.data()) != nullptr) folder_ = pattern;
    return !folder_.empty();
  }

  /// With no environment, so that nothing is preloaded into it.
  [[nodiscard]] bool execute(Words words) const {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder_ / "log").c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), &arguments.back());
    posix_spawn_file_actions_destroy(&actions);
    // A program that reaps all its children takes the status. The output's absence then tells of a failure.
    int status = 0;
    while (error == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return error == 0 && status == 0;
  }

  [[nodiscard]] std::string firstError() const {
    constexpr size_t kLongest = 200;
    std::istringstream log(readFile(folder_ / "log"));
    for (std::string line; std::getline(log, line);) {
      const size_t at = line.find(": ", std::min(line.find("error"), line.find("fatal")));
      if (at != std::string::npos) return line.substr(at + 2, kLongest);
    }
    return "it said nothing";
  }

  std::string fail(std::string why) {
    failure_ = std::move(why);
    return {};
  }

  std::string architecture_;
  std::string& failure_;
  fs::path folder_;
  size_t files_ = 0;
};

}  // namespace

const Signatures* signaturesOfProbes() {
  // Never freed: static destructors may still load modules.
  static const Signatures* signatures = cusanProbes90[0] != '\0' ? new Signatures(cusanProbes90) : nullptr;
  return signatures;
}

std::string assemble(const Probed& probed, uint32_t architecture, std::string& failure) {
  Assembler assembler(Target{architecture, probed.target.suffix}.name(), failure);
  Words objects;
  objects.reserve(probed.units.size() + 1);
  for (const std::string& unit : probed.units) objects.push_back(assembler.assemble(unit, probed.registersOfFunctions));
  // The module keeps the virtual architecture that it had, by which CUB chooses its kernels' shapes.
  std::string probes(probed.target.number >= 90 ? +cusanProbes90 : +cusanProbes75);
  const std::string own = Target::of(probes).name();
  probes.replace(probes.find(own, probes.find(".target")), own.size(), probed.target.name());
  objects.push_back(assembler.assemble(probes, probed.registersOfProbes));
  return assembler.link(objects);
}

}  // namespace cusan::patched
