#include "workloads/crowd.hpp"

#include <deque>
#include <vector>

#include "harness/timing.hpp"
#include "simulation/grid.hpp"
#include "simulation/systems.hpp"

namespace bench {
namespace {

// The same systems as the example has, in the same order.
class Flock {
 public:
  Flock(std::size_t entities, const Looper& looper) : world_(crowd::scatter(entities)) {
    const auto add = [&](std::size_t grain, auto system) {
      const auto run = [this, system](std::size_t begin, std::size_t end) {
        system(world_, {begin, end});
      };
      passes_.push_back(looper.prepare(loops_.emplace_back(Loop{entities, grain, run})));
    };
    add(512, [this](crowd::World& world, crowd::Entities some) { grid_.deal(world, some); });
    add(32, [this](crowd::World& world, crowd::Entities some) { steer(world, grid_, some); });
    add(256, crowd::avoid);
    add(1024, crowd::tire);
    add(256, crowd::accelerate);
    add(1024, crowd::advance);
    add(1024, crowd::flap);
    add(256, crowd::shade);
  }

  void step() {
    ++world_.frame;
    grid_.rebuild(world_);
    for (const Pass& pass : passes_) pass();
  }

  [[nodiscard]] const crowd::World& world() const { return world_; }

 private:
  crowd::World world_;
  crowd::Grid grid_{world_};
  std::deque<Loop> loops_;  // A prepared pass refers to its loop, which so must not move.
  std::vector<Pass> passes_;
};

}  // namespace

std::size_t crowd_size(const Run& run) { return run.size_or(100'000, 2000); }

Measures crowd_frames(const crowd::World& world, const Pass& step) {
  constexpr int frames = 21;
  Measures measures = time_steps(frames, step);
  Flock reference{world.entities(), {prepare_serially}};
  for (int frame = 0; frame < frames; ++frame) reference.step();
  check(checksum(world) == checksum(reference.world()), "the same bits as on one thread");
  return measures;
}

Measures crowd_by_loops(const Run& run, const Looper& looper) {
  Flock flock{crowd_size(run), looper};
  return crowd_frames(flock.world(), [&] { flock.step(); });
}

}  // namespace bench
