#include "workloads/crowd.hpp"

#include "harness/timing.hpp"
#include "simulation/grid.hpp"
#include "simulation/systems.hpp"

namespace bench {
namespace {

class Flock {
 public:
  Flock(std::size_t entities, const Looper& looper)
      : world_(crowd::scatter(entities)),
        run_forces_(looper.prepare(forces_)),
        run_motion_(looper.prepare(motion_)) {}

  void step() {
    ++world_.frame;
    grid_.rebuild(world_);
    run_forces_();
    run_motion_();
  }

  [[nodiscard]] const crowd::World& world() const { return world_; }

 private:
  crowd::World world_;
  crowd::Grid grid_{world_};
  Loop forces_{world_.chunks.size(), 1, [this](std::size_t begin, std::size_t end) {
                 for (std::size_t i = begin; i < end; ++i) {
                   steer(world_.chunks[i], grid_);
                   avoid(world_.chunks[i], world_);
                 }
               }};
  Loop motion_{world_.chunks.size(), 1, [this](std::size_t begin, std::size_t end) {
                 for (std::size_t i = begin; i < end; ++i) advance(world_.chunks[i], world_);
               }};
  Pass run_forces_;
  Pass run_motion_;
};

}  // namespace

std::size_t crowd_size(const Run& run) { return run.size_or(100'000, 2000); }

Measures crowd_frames(const crowd::World& world, const Pass& step) {
  constexpr int frames = 7;
  Measures measures = time_steps(frames, step);
  Flock reference{world.entities, {prepare_serially}};
  for (int frame = 0; frame < frames; ++frame) reference.step();
  check(checksum(world) == checksum(reference.world()), "the same bits as on one thread");
  return measures;
}

Measures crowd_by_loops(const Run& run, const Looper& looper) {
  Flock flock{crowd_size(run), looper};
  return crowd_frames(flock.world(), [&] { flock.step(); });
}

}  // namespace bench
