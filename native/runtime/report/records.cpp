#include "runtime/report/records.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "runtime/report/counters.h"

namespace cusan {
namespace {

/// Fields and record types may be added within a version.
constexpr int kRecordsVersion = 1;
constexpr int kCannotRecord = 67;

SilentLock recordLock;
Json line;
Text<4096> folder;
/// Negative until the first record. A forked child that has nothing to say, or goes on to exec, leaves no file.
int file = -1;

// These are system calls, because ThreadSanitizer takes I/O through libc for synchronization.
bool writeAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const long written = syscall(SYS_write, descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

/// Going on could make a run with races look clean.
[[noreturn]] void stopUnrecorded() {
  const char* cause = std::strerror(errno);
  printError(Words() << "CuSan: cannot write records in " << folder << ": " << cause << "\n");
  syscall(SYS_exit_group, kCannotRecord);
  __builtin_unreachable();
}

void beginLine(std::string_view type) {
  line.clear();
  line.open("", "{").field("type", type);
}

void endLine() {
  line.close("}\n");
  if (file >= 0 && !writeAll(file, line.text())) stopUnrecorded();
}

void openFile() {
  // Process ids repeat across nodes, containers and exec.
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  Text<4200> path;
  path << folder << "/" << now.tv_sec << "-" << now.tv_nsec << "-" << getpid() << ".jsonl";
  // Unused capacity is zeros, which end the name.
  const char* name = std::string_view(path).begin();
  file = static_cast<int>(syscall(SYS_openat, AT_FDCWD, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (file < 0) stopUnrecorded();
  beginLine("start");
  line.field("version", kRecordsVersion).field("origin", originOfProcess());
  line.field("program", program_invocation_short_name);
  endLine();
}

void forgetParent() {
  if (file >= 0) syscall(SYS_close, file);
  file = -1;
  recordLock.unlock();
  for (auto& counter : counters) counter = 0;
}

}  // namespace

Record::Record(std::string_view type) : json(line), hold_(recordLock) {
  if (file < 0 && recordsWanted()) openFile();
  beginLine(type);
}

Record::~Record() { endLine(); }

void startRecords() {
  pthread_atfork(nullptr, nullptr, forgetParent);
  if (const char* wanted = std::getenv("CUSAN_RECORDS")) folder << wanted;
  if (recordsWanted()) openFile();
}

bool recordsWanted() { return !folder.empty(); }

void endRecords(bool crashed) {
  if (file < 0 && !crashed) return;
  // The crash may have come in the middle of a record. A file with no end is incomplete too.
  if (crashed && !std::unique_lock(recordLock, std::try_to_lock)) return;
  const Record record("end");
  record.json.literal("crashed", crashed ? "true" : "false").open("counters", "{");
  for (size_t i = 0; i < counters.size(); ++i) record.json.field(kCounterNames[i], counters[i].load());
  record.json.close("}");
}

void writeNote(std::string_view text) {
  const Record record("note");
  record.json.field("text", text);
  if (!recordsWanted()) printError(Words() << "CuSan: " << text << "\n");
}

void writeSetting(std::string_view name, std::string_view value) {
  Record("setting").json.field("name", name).field("value", value);
}

Words originOfProcess() {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(variable)) return Words() << "rank " << rank;
  }
  return Words() << "pid " << getpid();
}

void printError(std::string_view text) { writeAll(STDERR_FILENO, text); }

}  // namespace cusan
