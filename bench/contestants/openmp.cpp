// OpenMP, with its default wait policy. It is built twice: by g++ on libgomp, and by clang on
// libomp.

#include <omp.h>

#include <algorithm>
#include <vector>

#include "workloads/all.hpp"

namespace bench {
namespace {

// Tasks need a team. One of its threads runs the workload, and the others take tasks meanwhile.
template <class Workload, class Part>
auto in_team(Workload workload, Part part) {
  return [=](const Run& run) {
    Measures measures;
#pragma omp parallel num_threads(run.threads)
#pragma omp single
    measures = workload(run, part);
    return measures;
  };
}

std::uint64_t fibonacci(int n) {
  if (n < 2) return static_cast<std::uint64_t>(n);
  std::uint64_t a = 0;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
  const std::uint64_t b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

std::uint64_t walk(Tree tree, const Tree::Node& node) {
  Tree::Family family = tree.expand(node);
  if (family.count == 0) return family.total();
  for (std::size_t i = 1; i < family.count; ++i) {
#pragma omp task shared(family)
    family.values[i] = walk(tree, family.children[i]);
  }
  family.values[0] = walk(tree, family.children[0]);
#pragma omp taskwait
  return family.total();
}

void run_batch(const Batch& batch) {
  for (std::size_t task = 0; task < batch.size; ++task) {
#pragma omp task shared(batch)
    batch.run(task);
  }
#pragma omp taskwait
}

void run_chain(Chain& links) {
  for (std::size_t link = 0; link < links.size; ++link) {
#pragma omp task shared(links) depend(inout : links)
    links.run(link);
  }
#pragma omp taskwait
}

void run_grid(Grid& grid) {
  // A cell follows the last one in its row and the last one in its column.
  std::vector<char> tokens(2 * grid.side());
  [[maybe_unused]] char* rows = tokens.data();
  [[maybe_unused]] char* columns = rows + grid.side();
  for (std::size_t row = 0; row < grid.side(); ++row) {
    for (std::size_t column = 0; column < grid.side(); ++column) {
      const std::size_t cell = (row * grid.side()) + column;
#pragma omp task shared(grid) depend(inout : rows[row], columns[column])
      grid.run(cell);
    }
  }
#pragma omp taskwait
}

Pass build_while_running(Grid& grid) {
  return [&grid] { run_grid(grid); };
}

// What `schedule(static)` does, with each thread's share as one call.
void loop_static(const Loop& loop) {
#pragma omp parallel
  {
    const auto threads = static_cast<std::size_t>(omp_get_num_threads());
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    loop.run(loop.size * thread / threads, loop.size * (thread + 1) / threads);
  }
}

void loop_dynamic(const Loop& loop) {
  constexpr std::size_t blocks_a_thread = 64;
  const auto blocks = blocks_a_thread * static_cast<std::size_t>(omp_get_max_threads());
  const std::size_t block = std::max(loop.grain, loop.size / blocks);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t begin = 0; begin < loop.size; begin += block) {
    loop.run(begin, std::min(begin + block, loop.size));
  }
}

template <void (*run_loop)(const Loop&)>
Measures host_loops(const Run& run, LoopWorkload loops) {
  omp_set_num_threads(run.threads);
  return loops(run, {[](const Loop& loop) -> Pass { return [&loop] { run_loop(loop); }; }});
}

void mark_in_region(Stamp& stamp) {
#pragma omp parallel
  if (omp_get_thread_num() == 1) stamp.mark();
}

void mark_in_task(Stamp& stamp) {
#pragma omp task shared(stamp)
  stamp.mark();
}

Measures wake_by_region(const Run& run) {
  omp_set_num_threads(run.threads);
  return wake(run, mark_in_region);
}

Entries entries() {
  Entries all{
      {"fork-join", in_team(fork_join, fibonacci)},
      {"queens", in_team(queens, walk)},
      {"skynet", in_team(skynet, walk)},
      {"spawn", in_team(spawn, run_batch)},
      {"sweep", in_team(sweep, run_batch)},
      {"chain", in_team(chain, run_chain)},
      {"wavefront", in_team(wavefront, build_while_running)},
      {"contended", [](const Run& run) { return host_loops<loop_dynamic>(run, contended_frames); }},
      {"idle", [](const Run& run) { return host_loops<loop_static>(run, idle); }},
      {"wake/region", wake_by_region},
      {"wake/task",
       in_team([](const Run& run, auto submit) { return wake(run, submit); }, mark_in_task)},
  };
  add_loops(all, "static", host_loops<loop_static>);
  add_loops(all, "dynamic", host_loops<loop_dynamic>);
  return all;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::contest(argc, argv, TAKT_BENCH_OPENMP_RUNTIME, bench::entries());
}
