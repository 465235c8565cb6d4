// The process's structured output. With CUSAN_RECORDS set to a folder, each process writes a file there, a JSON
// record a line. A record is written whole and at once, so a crash loses none. agent/run/cusan/records.ts reads them.
#pragma once

#include <mutex>
#include <string_view>

#include "runtime/common/lock.h"
#include "runtime/report/json.h"

namespace cusan {

/// One record, written when it goes out of scope. Only one exists at a time, which also keeps printed text whole.
class Record {
 public:
  explicit Record(std::string_view type);
  ~Record();
  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;

  Json& json;

 private:
  std::scoped_lock<SilentLock> hold_;
};

/// Opens the file. A process that is asked for records and cannot write them stops here.
void startRecords();
bool recordsWanted();
/// Writes the counters, as the proof that the process got this far.
void endRecords(bool crashed);

/// Something that the user should know but that is no report. Printed if no records are wanted.
void writeNote(std::string_view text);

/// How the process was checked. Stored with the run.
void writeSetting(std::string_view name, std::string_view value);

/// "rank 3" under MPI or Slurm, else "pid 1234".
Words originOfProcess();
void printError(std::string_view text);

}  // namespace cusan
