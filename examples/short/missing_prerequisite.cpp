// A frame with a missing prerequisite, which seeded schedules find and then reproduce.

#include <cstdint>
#include <cstdio>
#include <takt/takt.hpp>

namespace {

// Whether Render drew the new pose.
bool frame_is_right(std::uint64_t seed) {
  takt::Scheduler scheduler{{.workers = 3, .shuffle_seed = seed}};
  takt::NamedThread render{scheduler, "Render"};
  render.start();

  int pose = 0;
  const takt::Task<> animate = scheduler.launch([&] { pose = 1; });
  const takt::Task<> cull = scheduler.launch([] {});
  // The mistake: this should be after(animate, cull).
  const takt::Task<int> draw = render.launch(takt::after(cull), [&] { return pose; });
  takt::when_all(scheduler, animate, draw).wait();
  return draw.get() == 1;
}

}  // namespace

int main() {
  std::uint64_t seed = 1;
  while (seed <= 100 && frame_is_right(seed)) ++seed;
  if (seed > 100) return 1;

  int failures = 0;
  for (int run = 0; run < 20; ++run) failures += frame_is_right(seed) ? 0 : 1;
  std::printf("seed %d draws a stale pose in %d of 20 runs\n", static_cast<int>(seed), failures);
  return failures == 20 ? 0 : 1;
}
