// Jolt Physics on takt. It is an executable of its own, since it needs Jolt's compiler flags.

#include <takt/adapters/jolt.hpp>

#include "contestants/takt/stage.hpp"
#include "workloads/physics.hpp"

int main(int argc, char** argv) {
  const jolt_scene::Library library;
  const auto on_adapter = [](const bench::Run& run, takt::Scheduler& scheduler) {
    takt::JoltJobSystem jobs{scheduler};
    return bench::physics(run, jobs);
  };
  return bench::contest(argc, argv, "takt", {{"jolt", bench::on_stage(on_adapter)}});
}
