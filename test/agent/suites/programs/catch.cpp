#include <catch2/catch.hpp>

#include "acts.h"

TEST_CASE("adds", "[fast]") { CHECK(act("A")); }

TEST_CASE("scans [a, b] \"twice\"", "[fast]") {
  SECTION("first") { CHECK(act("B")); }
  SECTION("second") { CHECK(act("C")); }
}

TEST_CASE("sorts", "[fast]") { CHECK(act("D")); }
TEST_CASE("merges", "[fast]") { CHECK(act("E")); }
TEST_CASE("takes long", "[slow]") { CHECK(act("F")); }
