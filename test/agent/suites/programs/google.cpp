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

class Sizes : public testing::TestWithParam<int> {
 public:
  static void TearDownTestSuite() { EXPECT_EQ(std::getenv("BAD_TEAR_DOWN"), nullptr); }
};
TEST_P(Sizes, Fit) { EXPECT_TRUE(act("P" + std::to_string(GetParam()), "Sizes_Fit_Test::TestBody()")); }
INSTANTIATE_TEST_SUITE_P(Small, Sizes, testing::Range(0, 3));

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  act("BEFORE");
  const int status = RUN_ALL_TESTS();
  act("AFTER");
  return status;
}
