#include "workloads/loops.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "harness/timing.hpp"
#include "harness/work.hpp"
#include "workloads/frames.hpp"
#include "workloads/surprises.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

// Gives x + 1 for a whole number x, by a detour that takes about half a nanosecond when vectorised.
// The compiler cannot know that `zero` is.
[[gnu::noinline]] void advance(std::span<float> values, float zero) {
  for (float& x : values) x += ((zero * x + zero) * x + zero) * x + 1;
}

}  // namespace

Looper looping_by(const std::function<void(const Loop&)>& run_loop) {
  return {[run_loop](const Loop& loop) -> Pass { return [run_loop, &loop] { run_loop(loop); }; }};
}

Measures even_loop(const Run& run, const Looper& looper) {
  constexpr std::size_t floats_a_microsecond = 2048;
  const std::size_t size = run.size_or(65'536, 4096);
  // Enough loops in a pass that reading the clock and checking do not show.
  const std::size_t loops = run.smoke ? 4 : std::max<std::size_t>((1U << 22U) / size, 1);

  // Aligned alike in every contestant, whatever its allocator has done before.
  std::vector<float> storage(size + cache_line);
  void* first = storage.data();
  std::size_t space = storage.size() * sizeof(float);
  const std::span values{
      static_cast<float*>(std::align(cache_line, size * sizeof(float), first, space)), size};

  const Loop loop{size, floats_a_microsecond,
                  [values, zero = storage.back()](std::size_t begin, std::size_t end) {
                    advance(values.subspan(begin, end - begin), zero);
                  }};
  const Pass run_loop = looper.prepare(loop);
  return time_passes(
      run, static_cast<double>(loops),
      [&] {
        for (std::size_t i = 0; i < loops; ++i) run_loop();
      },
      [&] {
        const auto visited = std::ranges::count(values, static_cast<float>(loops));
        check(visited == std::ssize(values), "every item runs once a loop");
        std::ranges::fill(values, 0.0F);
      });
}

Measures uneven_loop(const Run& run, const Looper& looper) {
  constexpr std::size_t size = 1000;
  const Loop loop{size, 1, [unit = Work{2ns}](std::size_t begin, std::size_t end) {
                    const std::uint64_t units = triangle(end) - triangle(begin);
                    unit(units);
                    tally(units);
                  }};
  return time_passes(run, 1, looper.prepare(loop),
                     [] { check(take_tally() == triangle(size), "every item runs once"); });
}

void add_loops(Entries& entries, const std::string& variant,
               const std::function<Measures(const Run&, LoopWorkload)>& host) {
  const auto add = [&](const std::string& name, LoopWorkload workload) {
    entries.push_back({variant.empty() ? name : name + '/' + variant,
                       [host, workload](const Run& run) { return host(run, workload); }});
  };
  add("loop", even_loop);
  add("uneven-loop", uneven_loop);
  add("spike", spike);
  add("frame", frames);
}

}  // namespace bench
