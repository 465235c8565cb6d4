// Usage: lines_test CUBIN KERNEL. Prints each place that some instruction of the kernel has, once.
#include <fstream>
#include <iostream>
#include <iterator>
#include <set>
#include <string>

#include "runtime/observer/lines.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::ifstream file(argv[1], std::ios::binary);
  const std::string cubin{std::istreambuf_iterator<char>(file), {}};
  // A cut file must give less, and never crash.
  for (size_t size = 0; size < cubin.size(); size += 61) cusan::observer::Lines(cubin.substr(0, size));
  const cusan::observer::Lines lines(cubin);
  std::set<std::string> places;
  for (uint64_t offset = 0; offset < 4096; offset += 16) {
    const auto [path, line] = lines.at(argv[2], offset);
    if (line != 0 && places.insert(path + ":" + std::to_string(line)).second) std::cout << path << ":" << line << "\n";
  }
}
