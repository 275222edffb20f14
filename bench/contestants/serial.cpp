// The same work on one thread, with no scheduler.

#include <algorithm>

#include "workloads/all.hpp"
#include "workloads/crowd.hpp"

namespace bench {
namespace {

std::uint64_t walk(Tree tree, const Tree::Node& node) {
  Tree::Family family = tree.expand(node);
  for (std::size_t i = 0; i < family.count; ++i) family.values[i] = walk(tree, family.children[i]);
  return family.total();
}

void run_batch(const Batch& batch) {
  for (std::size_t task = 0; task < batch.size; ++task) batch.run(task);
}

void running_sums(Numbers input, Numbers output) { write_sums(input, output, 0, input.size(), 0); }

void sort_numbers(Numbers numbers) { std::ranges::sort(numbers); }

Pass run_in_order(std::span<const System> systems) {
  return [systems] {
    for (const System& system : systems) system.run();
  };
}

Pass render_in_order(std::span<const AudioNode> nodes) {
  return [nodes] {
    for (const AudioNode& node : nodes) node.run();
  };
}

void run_at_once(const Pass& task, const Pass& meanwhile) {
  task();
  meanwhile();
}

Measures in_caller(const Run& run) { return in_task(run, run_at_once, {prepare_serially}); }

Entries entries() {
  Entries all{
      {"loop-in-task", in_caller},
      {"group-in-task", in_caller},
      {"tree-in-task", in_caller},
      {"engine", [](const Run& run) { return engine(run, run_in_order, {prepare_serially}); }},
      {"tiny-graph", [](const Run& run) { return tiny_graph(run, run_in_order); }},
      {"clustered", [](const Run& run) { return clustered(run, {prepare_serially}); }},
      {"queens", [](const Run& run) { return queens(run, walk); }},
      {"skynet", [](const Run& run) { return skynet(run, walk); }},
      {"sweep", [](const Run& run) { return sweep(run, run_batch); }},
      {"contended", [](const Run& run) { return contended_frames(run, {prepare_serially}); }},
      {"crowd", [](const Run& run) { return crowd_by_loops(run, {prepare_serially}); }},
      {"audio", [](const Run& run) { return audio(run, render_in_order); }},
      {"scan", [](const Run& run) { return scan(run, running_sums); }},
      {"sort", [](const Run& run) { return sort(run, sort_numbers); }},
  };
  const auto host = [](const Run& run, LoopWorkload loops) {
    return loops(run, {prepare_serially});
  };
  add_loops(all, "", host);
  add_systems(all, "", host);
  return all;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::contest(argc, argv, "serial", bench::entries()); }
