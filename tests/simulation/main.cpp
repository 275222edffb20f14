#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include "experiment.hpp"
#include "machine/threads.hpp"
#include "site_name.hpp"
#include "workload.hpp"

namespace takt::simulation {
namespace {

double microseconds(Time time) { return std::chrono::duration<double, std::micro>{time}.count(); }

void print(const Experiment& experiment, const Result& result, std::size_t lines) {
  std::printf("%-20s %5d ", std::string{experiment.workload}.c_str(), experiment.cores);
  if (result.reach != Time{}) {
    std::printf("%10.2f µs to reach its last thread\n", microseconds(result.reach));
  } else {
    std::printf("%10.2f %9.1f%% %10.2f %10.2f\n", microseconds(result.time),
                100 * result.efficiency(), result.transfers_a_task, result.handovers_a_task);
  }
  for (const HotLines& hot :
       std::span{result.hottest}.first(std::min(lines, result.hottest.size()))) {
    std::printf("%34.0f ns waited %8.2f %10.2f   %zu × %s\n", 1000 * microseconds(hot.waiting),
                hot.transfers, hot.handovers, hot.lines, name_of(hot.writer).c_str());
  }
  std::fflush(stdout);
}

int run(int argc, char** argv) {
  std::vector<std::string> known;
  for (const Workload& workload : all_workloads()) known.emplace_back(workload.name);
  std::vector<std::string> names = known;
  std::vector<int> cores{4, 8, 16, 32, 64};
  Experiment experiment;
  std::int64_t task_ns = experiment.task_time / 1ns;
  std::int64_t transfer_ns = experiment.costs.transfer / 1ns;
  std::size_t lines = 0;

  CLI::App app{"Runs takt's own sources on simulated cores. See tests/simulation/README.md."};
  app.option_defaults()->always_capture_default();
  app.add_option("workloads", names)->transform(CLI::IsMember(known, CLI::ignore_case));
  app.add_option("--cores", cores, "The sizes of the machine, with commas: 4,8")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(2, most_cores));
  app.add_option("--task", task_ns,
                 "What a task costs, in ns; engine and the latency workloads have their own")
      ->check(CLI::Range(0, 1'000'000));
  app.add_option("--tasks", experiment.tasks_per_core,
                 "Tasks for each core, in each loop or phase; 0 leaves it to the workload")
      ->check(CLI::Range(0, 2'000));
  app.add_option("--transfer", transfer_ns, "What a transfer of a cache line costs, in ns")
      ->check(CLI::Range(1, 1000));
  app.add_option("--runs", experiment.runs, "Give the median of this many")
      ->check(CLI::Range(1, 99));
  app.add_option("--lines", lines, "How many of the hottest cache lines to name")
      ->check(CLI::Range(0, 24));
  CLI11_PARSE(app, argc, argv);
  experiment.task_time = 1ns * task_ns;
  experiment.costs.transfer = 1ns * transfer_ns;

  std::puts("                     cores   µs/frame efficiency  transfers  handovers (a task)");
  for (const std::string& name : names) {
    experiment.workload = name;
    for (const int count : cores) {
      experiment.cores = count;
      print(experiment, simulate(experiment), lines);
    }
  }
  return 0;
}

}  // namespace
}  // namespace takt::simulation

int main(int argc, char** argv) try {
  return takt::simulation::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
