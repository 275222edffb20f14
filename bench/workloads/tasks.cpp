#include "workloads/tasks.hpp"

#include <algorithm>

#include "harness/system.hpp"

namespace bench {
namespace {

constexpr std::size_t batch_size = 1000;

void verify_batches(const Batch& batch, std::size_t batches) {
  check(take_tally() == batches * triangle(batch.size), "every task runs once");
}

Measures time_batches(const Run& run, const Batch& batch, std::size_t batches,
                      const RunBatch& run_batch) {
  return time_passes(
      run, static_cast<double>(batches * batch.size),
      [&] {
        for (std::size_t i = 0; i < batches; ++i) run_batch(batch);
      },
      [&] { verify_batches(batch, batches); });
}

}  // namespace

void Batch::run(std::size_t task) const {
  if (work) (*work)();
  tally(task + 1);
}

Measures spawn(const Run& run, const RunBatch& run_batch) {
  const std::size_t tasks = run.size_or(100'000, 3 * batch_size);
  return time_batches(run, {batch_size}, std::max<std::size_t>(tasks / batch_size, 1), run_batch);
}

Measures sweep(const Run& run, const RunBatch& run_batch) {
  // Large tasks come in smaller batches, so that a run still has several to take the median of.
  constexpr std::size_t longest_batch = 10'000'000;
  const std::size_t span = run.size_or(1000, 100);
  const std::size_t tasks = std::clamp<std::size_t>(longest_batch / span, 1, batch_size);
  return time_batches(run, {tasks, Work{std::chrono::nanoseconds{span}}}, 1, run_batch);
}

void Chain::run(std::size_t link) { check(next++ == link, "links run in order"); }

Measures chain(const Run& run, const std::function<void(Chain&)>& run_chain) {
  Chain links{.size = run.size_or(100'000, 1000)};
  return time_passes(
      run, static_cast<double>(links.size), [&] { run_chain(links); },
      [&] {
        check(links.next == links.size, "every link runs");
        links.next = 0;
      });
}

Grid::Grid(std::size_t side) : side_(side), cells_(side * side) {
  for (std::size_t cell = 0; cell < size(); ++cell) run(cell);
  paths_ = cells_.back();
  verify_and_reseed();
}

// Counts the paths from the first corner, times the seed.
void Grid::run(std::size_t cell) {
  // A 32-bit division is several times cheaper on some CPUs, and the task should be nearly empty.
  const bool first_in_row =
      static_cast<std::uint32_t>(cell) % static_cast<std::uint32_t>(side_) == 0;
  const std::uint64_t above = cell >= side_ ? cells_[cell - side_] : 0;
  const std::uint64_t left = first_in_row ? 0 : cells_[cell - 1];
  cells_[cell] = cell == 0 ? seed_ : above + left;
}

void Grid::verify_and_reseed() {
  check(cells_.back() == seed_ * paths_, "every cell runs after its two neighbours");
  ++seed_;
}

Measures wavefront(const Run& run, const std::function<Pass(Grid&)>& prepare) {
  Grid grid{run.size_or(256, 24)};
  return time_passes(run, static_cast<double>(grid.size()), prepare(grid),
                     [&] { grid.verify_and_reseed(); });
}

Measures pending(const Run& run, const HoldBatch& hold_batch) {
  // Threads, stacks and code pages are not what is being weighed.
  const Batch warm_up{batch_size / 10};
  hold_batch(warm_up, [] {});
  verify_batches(warm_up, 1);

  const Batch batch{run.size_or(1'000'000, batch_size)};
  const auto bytes_before = static_cast<double>(resident_bytes());
  const Clock::duration cpu_before = process_cpu_time();
  double bytes = 0;
  const Clock::duration time = time_once([&] {
    hold_batch(batch, [&] {
      bytes = static_cast<double>(resident_bytes()) - bytes_before;
      check(take_tally() == 0, "no task runs before its prerequisites");
    });
  });
  verify_batches(batch, 1);
  const auto tasks = static_cast<double>(batch.size);
  return {{"time", nanoseconds(time) / tasks},
          {"cpu", nanoseconds(process_cpu_time() - cpu_before) / tasks},
          {"bytes", bytes / tasks}};
}

}  // namespace bench
