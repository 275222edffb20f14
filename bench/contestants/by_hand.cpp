// The systems fused by hand: one loop of oneTBB's, whose body takes a block of items through all of
// them. It is what a programmer could get by giving up the systems as separate loops.

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <memory>
#include <string>

#include "workloads/systems.hpp"

namespace bench {
namespace {

Pass fuse(std::size_t block, std::span<const ColumnLoop> loops) {
  using Blocks = tbb::blocked_range<std::size_t>;
  const std::size_t items = loops.front().loop.size;
  const auto run_blocks = [=](const Blocks& blocks) {
    for (std::size_t at = blocks.begin(); at != blocks.end(); ++at) {
      for (const ColumnLoop& each : loops)
        each.loop.run(at * block, std::min((at + 1) * block, items));
    }
  };
  return [=, partitioner = std::make_shared<tbb::affinity_partitioner>()] {
    tbb::parallel_for(Blocks{0, (items + block - 1) / block}, run_blocks, *partitioner);
  };
}

Entries entries() {
  Entries all;
  for (const std::size_t block : {256U, 1024U, 4096U}) {
    const auto measure = [block](const Run& run) {
      const tbb::global_control limit{tbb::global_control::max_allowed_parallelism,
                                      static_cast<std::size_t>(run.threads)};
      return tbb::task_arena{run.threads}.execute(
          [&] { return light_systems(run, std::bind_front(fuse, block)); });
    };
    all.push_back({"systems/" + std::to_string(block), measure});
  }
  return all;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::contest(argc, argv, "by-hand", bench::entries()); }
