#include "stress/random_program.hpp"

#include "support/fixture.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(RandomPrograms, testing::TestWithParam<int>, 0);

TEST_P(RandomPrograms, KeepEveryPromise) {
  constexpr std::uint32_t programs = 12;
  const std::uint32_t first = static_cast<std::uint32_t>(GetParam()) * programs;
  std::uint64_t ran = 0;
  for (std::uint32_t seed = first; seed < first + programs; ++seed) {
    ran += run_random_program(seed, GetParam());
  }
  EXPECT_GT(ran, 1000U);
}

}  // namespace
}  // namespace takt::test
