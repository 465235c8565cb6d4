// Runs programs that were linked as libraries one after another, since starting CUDA takes longer than any of them.
// Usage: batch SECONDS LIBRARY...     After each, it prints the status and how many bytes of records there are.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace {

uintmax_t recordedBytes() {
  uintmax_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(std::getenv("CUSAN_RECORDS"))) {
    if (file.path().extension() == ".jsonl") bytes += file.file_size();
  }
  return bytes;
}

}  // namespace

int main(int count, char** arguments) {
  for (int i = 2; i < count; ++i) {
    alarm(std::strtoul(arguments[1], nullptr, 10));
    void* library = dlopen(arguments[i], RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      std::fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    const int status = reinterpret_cast<int (*)()>(dlsym(library, "main"))();
    std::printf("\nbatch: status %d, %ju bytes\n", status, recordedBytes());
    std::fflush(stdout);
  }
}
