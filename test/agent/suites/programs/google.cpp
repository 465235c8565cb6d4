#include <gtest/gtest.h>

#include "acts.h"

#define ACTING(name) \
  TEST(Fft, name) { EXPECT_TRUE(act(#name, "Fft_" #name "_Test::TestBody()")); }

ACTING(A)
ACTING(B)
ACTING(DISABLED_Off)
ACTING(C)
ACTING(D)
ACTING(E)
ACTING(F)

TEST(DISABLED_Blas, Z) { EXPECT_TRUE(act("BLAS")); }

class Sizes : public testing::TestWithParam<int> {
 public:
  static void TearDownTestSuite() { EXPECT_EQ(std::getenv("BAD_TEAR_DOWN"), nullptr); }
};
TEST_P(Sizes, Fit) { EXPECT_TRUE(act("P" + std::to_string(GetParam()), "Sizes_Fit_Test::TestBody()")); }
INSTANTIATE_TEST_SUITE_P(Small, Sizes, testing::Range(0, 3));

class Fixture : public testing::Test {
 public:
  static void SetUpTestSuite() { act("UP"); }
  static void TearDownTestSuite() { act("DOWN"); }
  void TestBody() override { EXPECT_TRUE(act("X")); }
};

class Plain : public testing::Test {
  void TestBody() override { EXPECT_TRUE(act("Y")); }
};

class Later : public testing::Test {
  void TestBody() override {
    if (std::getenv("SKIP") != nullptr) GTEST_SKIP();
    act("MORE_DOES");
  }
};

class World : public testing::Environment {
  void SetUp() override {
    if (std::getenv("NO_GPU") != nullptr) GTEST_SKIP();
    act("WORLD");
  }
};

// Names as a type's own name, or RegisterTest, makes them.
void addOddTests() {
  testing::AddGlobalTestEnvironment(new World);
  testing::RegisterTest("Odd/std::pair<int, float>", "Fits", "pair", nullptr, __FILE__, __LINE__,
                        [] { return new Fixture; });
  testing::RegisterTest("Odd e4m3-fn*", "has größe", nullptr, nullptr, __FILE__, __LINE__, [] { return new Plain; });
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (std::getenv("ODD") != nullptr) addOddTests();
  if (const char* name = std::getenv("MORE")) {
    testing::RegisterTest("More", name, nullptr, nullptr, __FILE__, __LINE__, [] { return new Later; });
  }
  if (const char* filter = std::getenv("OWN_FILTER")) GTEST_FLAG_SET(filter, filter);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  act("BEFORE");
  const int status = RUN_ALL_TESTS();
  act("AFTER");
  return status;
}
