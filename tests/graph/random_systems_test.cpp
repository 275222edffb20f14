// Random systems must leave the same bits as running them one by one would.

#include <array>
#include <cstdint>
#include <random>

#include "graph/systems.hpp"

namespace takt::test {
namespace {

struct RandomWorld {
  static constexpr std::size_t most_items = 200;
  using Values = std::array<std::uint32_t, most_items>;

  std::array<Values, 6> columns{};
  std::array<std::uint32_t, 3> globals{};
  std::size_t count = most_items;

  friend bool operator==(const RandomWorld&, const RandomWorld&) = default;
};

// It mixes what it reads into what it writes, so that any two conflicting steps fail to commute.
class RandomSystem {
 public:
  explicit RandomSystem(std::mt19937& random)
      : kind_(static_cast<Kind>(std::min<std::size_t>(random() % 16, 7))),
        target_(random() % 6),
        source_((target_ + 1 + random() % 5) % 6),
        global_(random() % 3),
        salt_(static_cast<std::uint32_t>(random())),
        options_{.grain = random() % 4 == 0 ? random() % 9 : 0,
                 .max_slots = random() % 8 == 0 ? random() % 3 : 0} {}

  void add_to(Graph& graph, NamedThread& thread, RandomWorld& world) const {
    const auto whole = [this, &world] { run_whole(world); };
    auto& target = world.columns.at(target_);
    auto& source = world.columns.at(source_);
    auto& global = world.globals.at(global_);
    if (kind_ == Kind::sum) {
      graph.add(uses(reads(source), writes(global)), whole);
    } else if (kind_ == Kind::sum_on_thread) {
      graph.add_on(thread, uses(reads(source), writes(global)), whole);
    } else if (kind_ == Kind::resize) {
      graph.add(uses(reads(world.globals), writes(world.count)), whole);
    } else if (kind_ == Kind::poke) {
      graph.add(uses(reads(global), writes(target.at(salt_ % target.size()))), whole);
    } else {
      Uses all =
          uses(writes_each(target), kind_ == Kind::blur ? reads(source) : reads_each(source));
      if (kind_ == Kind::scale) all.add(reads(global));
      const auto items = [this, &world](Chunk chunk) { run_items(world, chunk); };
      if (kind_ == Kind::fixed) {
        graph.add_for(options_, all, RandomWorld::most_items, items);
      } else {
        graph.add_for(
            options_, all.add(reads(world.count)), [&world] { return world.count; }, items);
      }
    }
  }

  void run_serially(RandomWorld& world) const {
    if (kind_ < Kind::blur) return run_whole(world);
    run_items(world, {0, kind_ == Kind::fixed ? RandomWorld::most_items : world.count});
  }

 private:
  // The last is the most common.
  enum class Kind : std::uint8_t { sum, sum_on_thread, resize, poke, blur, scale, fixed, map };

  void mix(std::uint32_t& value, std::uint32_t other) const { value = value * 31 + other + salt_; }

  void run_whole(RandomWorld& world) const {
    if (kind_ == Kind::resize) {
      const std::uint32_t sum = world.globals[0] + world.globals[1] + world.globals[2] + salt_;
      world.count = sum % 3 == 0 ? RandomWorld::most_items : sum % RandomWorld::most_items;
    } else if (kind_ == Kind::poke) {
      mix(world.columns[target_][salt_ % RandomWorld::most_items], world.globals[global_]);
    } else {
      for (const std::uint32_t value : world.columns[source_]) mix(world.globals[global_], value);
    }
  }

  void run_items(RandomWorld& world, Chunk chunk) const {
    const std::size_t offset = kind_ == Kind::blur ? salt_ % RandomWorld::most_items : 0;
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      mix(world.columns[target_][i],
          world.columns[source_][(i + offset) % RandomWorld::most_items] +
              (kind_ == Kind::scale ? world.globals[global_] : 0));
    }
  }

  Kind kind_;
  std::size_t target_;
  std::size_t source_;
  std::size_t global_;
  std::uint32_t salt_;
  LoopOptions options_;
};

TAKT_SUITE(RandomSystems, GameTest, 0);

TEST_P(RandomSystems, LeaveTheBitsOfTheSerialOrder) {
  render.start();
  const bool is_slow = workers() > 8 || config().shuffle_seed || !runs_at_full_speed();
  for (unsigned seed = 0; seed < (is_slow ? 6U : 40U); ++seed) {
    std::mt19937 random{seed + 100U * static_cast<unsigned>(workers())};
    std::vector<RandomSystem> systems;
    for (std::size_t count = 2 + random() % 30; count != 0; --count) systems.emplace_back(random);

    RandomWorld expected;
    RandomWorld world;
    Graph graph{scheduler};
    for (const RandomSystem& system : systems) system.add_to(graph, render, world);
    for (int frame = 0; frame < 5; ++frame) {
      ASSERT_EQ(graph.launch().wait(), Status::done);
      for (const RandomSystem& system : systems) system.run_serially(expected);
      ASSERT_TRUE(world == expected) << "seed " << seed << ", frame " << frame << '\n'
                                     << graph.to_dot();
    }
  }
}

}  // namespace
}  // namespace takt::test
