// Loops refuse ranges of packed items, and no other proxies. tests/package/diagnostics has the
// messages.

#include <bitset>
#include <ranges>
#include <tuple>

#include "contract/contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Proxies, SchedulerTest, 2, 2);

using Bit = std::vector<bool>::reference;

struct Nibble {
  Nibble& operator=(int value);
};
struct Particle {
  float x;
};
struct ParticleRef {
  float& x;
  ParticleRef& operator=(const Particle& value);
};

static_assert(detail::HasPackedItems<std::vector<bool>::iterator>);
static_assert(detail::HasPackedItems<std::vector<bool>::reverse_iterator>);
static_assert(detail::may_share_storage<Nibble, int>());
// As a transform view and a zip view give them.
static_assert(detail::may_share_storage<Bit, Bit>());
static_assert(detail::may_share_storage<std::bitset<8>::reference, std::bitset<8>::reference>());
static_assert(detail::may_share_storage<std::tuple<int&, Bit>, std::tuple<int, bool>>());
static_assert(detail::may_share_storage<std::pair<int&, Nibble>, std::pair<int, int>>());
static_assert(!detail::may_share_storage<std::tuple<int&, bool&>, std::tuple<int, bool>>());
static_assert(!detail::may_share_storage<std::bitset<8>, std::bitset<8>>());
static_assert(!detail::may_share_storage<ParticleRef, Particle>());

TEST_P(Proxies, ThatShareNoStorageAreAccepted) {
  constexpr std::size_t count = 1000;
  const auto indices = std::views::iota(0U, unsigned{count});
  std::vector<int> left(count);
  std::vector<int> right(count);
  const auto zip = [&](std::size_t i) { return std::tie(left[i], right[i]); };
  parallel_for_each(scheduler, indices | std::views::transform(zip),
                    [](std::tuple<int&, int&> both) { both = std::tuple{1, 2}; });
  EXPECT_EQ(left, std::vector(count, 1));
  EXPECT_EQ(right, std::vector(count, 2));

  Tally tally{count};
  parallel_for_each(scheduler, indices, [&](std::size_t i) { tally.visit(i); });
  EXPECT_TRUE(tally.each_once());
}

TEST_P(Proxies, ToConstantBitsAreAccepted) {
  const std::vector<bool> bits(1000, true);
  std::atomic<int> set{0};
  parallel_for_each(scheduler, bits, [&](bool bit) { set += bit ? 1 : 0; });
  EXPECT_EQ(set, 1000);
}

}  // namespace
}  // namespace takt::test
