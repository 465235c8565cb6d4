// 1,000 tests of 0.7 ms, as small CUDA tests take under memcheck. Three of them have the stand-in report a fault.
// With UNNAMED set it prints as often, but in words that the agent does not know.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

namespace {

class Kernels : public testing::Test {
 public:
  explicit Kernels(int number) : number_(std::to_string(number)), faults_(number % 300 == 150) {}

  void TestBody() override {
    usleep(700);
    if (!faults_) return;
    std::ofstream(std::getenv("STAND_IN_QUEUE"), std::ios::app)
        << "fill" << number_ << " Kernels_T" << number_ << "_Test::TestBody() 32\n";
  }

 private:
  std::string number_;
  bool faults_;
};

class OtherPrinter : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override { print("starting", test); }
  void OnTestEnd(const testing::TestInfo& test) override { print("finished", test); }

  static void print(const char* step, const testing::TestInfo& test) {
    std::printf("%s the test %s\n", step, test.name());
    std::fflush(stdout);
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (std::getenv("UNNAMED") != nullptr) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new OtherPrinter);
  }
  for (int number = 0; number < 1000; ++number) {
    testing::RegisterTest("Kernels", ("T" + std::to_string(number)).c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [number] { return new Kernels(number); });
  }
  return RUN_ALL_TESTS();
}
