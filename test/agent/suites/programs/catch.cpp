#ifdef THIRD_RELEASE
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
#else
#include <catch2/catch.hpp>
#endif

#include "acts.h"

TEST_CASE("adds", "[fast]") { CHECK(act("A")); }

TEST_CASE("scans [a, b] \"twice\"", "[fast]") {
  SECTION("first") { CHECK(act("B")); }
  SECTION("second") { CHECK(act("C")); }
}

TEST_CASE("sorts", "[fast]") { CHECK(act("D")); }
TEST_CASE("merges", "[fast]") { CHECK(act("E")); }
TEST_CASE("fills int*", "[.odd][slow]") {
  SECTION("may fail") { CHECK(act("X")); }
}
TEST_CASE("fills int64_t", "[.odd][slow]") { CHECK(act("Y")); }
TEST_CASE("may fail", "[.odd][slow][!mayfail]") { CHECK(act("Z")); }

TEST_CASE("takes long", "[slow]") { CHECK(act("F")); }
