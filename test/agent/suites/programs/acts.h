// What a test does, by the variable that has its name: words such as "fault:fill", "fail", "segv" or "hang".
#pragma once
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

inline void append(const std::string& path, const std::string& line) {
  std::ofstream(path, std::ios::app) << line + "\n";
}

// Whether the test passes. `body` is its function, as a host stack would name it.
inline bool act(const std::string& name, const std::string& body = "launch") {
  static bool contextLost = false;
  const auto variable = [](const std::string& key) {
    const char* value = std::getenv(key.c_str());
    return std::string(value != nullptr ? value : "");
  };
  const std::string queue = variable("STAND_IN_QUEUE");
  const std::string caller = variable("NO_STACKS").empty() ? body : "launch";
  const auto report = [&](const std::string& kernel, const char* count) {
    append(queue, kernel + " " + caller + " " + count);
  };
  append(variable("RAN"), name);
  bool passes = true;
  std::istringstream words(variable(name));
  for (std::string word; !contextLost && words >> word;) {
    const std::string kernel = word.substr(word.find(':') + 1);
    const auto is = [&](const char* verb) { return word.rfind(verb, 0) == 0; };
    if (is("fault:")) report(kernel, "1");
    if (is("flood:")) report(kernel, "50");
    if (is("race:")) append(variable("CUSAN_RECORDS") + "/1.jsonl", variable(kernel));
    if (is("fault:fatal")) contextLost = true;
    if (is("fail")) passes = false;
    if (is("slow")) usleep(200000);
    if (is("segv")) std::raise(SIGSEGV);
    if (is("exit")) _exit(0);
    if (is("hang")) pause();
  }
  if (contextLost) report("sticky", "1");
  return passes && !contextLost;
}
