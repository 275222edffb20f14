#include "experiment.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "machine/threads.hpp"
#include "workload.hpp"

namespace takt::simulation {
namespace {

// The first frames start threads, fill caches, and teach takt what loops and nodes cost.
constexpr int warm_up_frames = 2;
constexpr int frames = 5;

// What the workload has declared. It is no part of the machine's memory.
struct Tally {
  std::size_t tasks = 0;
  Time work{};
  Time serial{};
  Time serial_ended{};
  Time reach{};  // of the present frame
} tally;

// What the child process hands back.
struct Report {
  Figures figures;
  std::array<HotLines, 24> hottest;
};

Report summarize(Figures figures, double tasks, const std::vector<LineCounts>& lines) {
  std::map<Site, HotLines> by_writer;
  for (const LineCounts& line : lines) {
    HotLines& hot = by_writer.try_emplace(line.writer, HotLines{line.writer}).first->second;
    ++hot.lines;
    hot.transfers += line.transfers / tasks;
    hot.handovers = std::max(hot.handovers, line.handovers / tasks);
    hot.waiting += Time{line.picoseconds} / static_cast<std::int64_t>(tasks);
    figures.transfers_a_task += line.transfers / tasks;
    figures.handovers_a_task = std::max(figures.handovers_a_task, hot.handovers);
  }
  std::vector<HotLines> all;
  all.reserve(by_writer.size());
  for (const auto& [writer, hot] : by_writer) all.push_back(hot);
  Report report{figures, {}};
  std::ranges::partial_sort_copy(all, report.hottest, std::greater{}, &HotLines::waiting,
                                 &HotLines::waiting);
  return report;
}

// On the machine's first thread.
Report measure(const Workload& workload, const Experiment& experiment, int run) {
  Scheduler scheduler;
  NamedThread game{scheduler, "Game"};
  game.attach();
  const auto stage = std::make_unique<const Stage>(
      scheduler, static_cast<std::size_t>(experiment.cores), experiment.task_time,
      experiment.tasks_per_core != 0 ? experiment.tasks_per_core : workload.tasks_per_core);
  const Program program = workload.prepare(*stage);

  std::optional<Frame> frame;
  if (!program.opens_frames) frame.emplace(scheduler, FrameOptions{.budget = 10s});
  work_serially(500us + run * 7'919ns);
  for (int count = 0; count < warm_up_frames; ++count) program.run_frame();
  static_cast<void>(take_line_counts());
  tally = {};

  const Time began = processor.now;
  Time reach{};
  for (int count = 0; count < frames; ++count) {
    program.run_frame();
    reach += tally.reach;
  }
  if (program.tasks != 0 && tally.tasks != program.tasks * frames) {
    std::fputs("simulation: a frame did not run each of its tasks once\n", stderr);
    std::abort();
  }
  const auto tasks = static_cast<double>(tally.tasks);
  return summarize({.time = (processor.now - began - tally.serial) / frames,
                    .bound = std::max(tally.work / frames / experiment.cores, program.span),
                    .reach = reach / frames,
                    .tasks = tasks / frames},
                   tasks, take_line_counts());
}

Result run_apart(const Workload& workload, const Experiment& experiment, int run) {
  void* const shared =
      mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc{};
  const auto unmap = [](Report* report) { munmap(report, sizeof(Report)); };
  const std::unique_ptr<Report, decltype(unmap)> report{::new (shared) Report{}, unmap};

  const pid_t child = fork();
  if (child == 0) {
    run_machine(experiment.cores, experiment.costs,
                [&] { *report = measure(workload, experiment, run); });
    _exit(0);
  }
  int status = -1;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error{"the simulation of " + std::string{workload.name} + " on " +
                             std::to_string(experiment.cores) + " cores has failed, with status " +
                             std::to_string(status)};
  Result result{report->figures, {report->hottest.begin(), report->hottest.end()}};
  std::erase_if(result.hottest, [](const HotLines& hot) { return hot.lines == 0; });
  return result;
}

}  // namespace

void work(Time time, std::size_t tasks) noexcept {
  tally.tasks += tasks;
  tally.work += time;
  spend(time);
  let_others_catch_up();
}

void work_serially(Time time) noexcept {
  spend(time);
  let_others_catch_up();
  tally.serial += time;
  tally.serial_ended = processor.now;
}

void note_arrival() noexcept {
  let_others_catch_up();
  tally.reach = processor.now - tally.serial_ended;
}

void Stage::run_task(std::size_t index) const noexcept {
  std::uint64_t hash = (index + 1) * 0x9E3779B97F4A7C15U;
  hash = (hash ^ hash >> 29U) * 0xBF58476D1CE4E5B9U >> 32U;
  work(task_time * static_cast<std::int64_t>(80 + hash % 41) / 100);
}

Result simulate(const Experiment& experiment) {
  const std::span<const Workload> workloads = all_workloads();
  const auto workload = std::ranges::find(workloads, experiment.workload, &Workload::name);
  const std::string name{experiment.workload};
  if (workload == workloads.end()) throw std::runtime_error{"there is no workload " + name};

  if (experiment.tasks_per_core != 0 && workload->tasks_per_core == 0)
    throw std::runtime_error{name + " has a size of its own, and takes no number of tasks"};

  std::vector<Result> results;
  results.reserve(static_cast<std::size_t>(experiment.runs));
  for (int run = 0; run < experiment.runs; ++run)
    results.push_back(run_apart(*workload, experiment, run));
  std::ranges::sort(results, {},
                    [](const Result& result) { return std::pair{result.reach, result.time}; });
  return results[results.size() / 2];
}

}  // namespace takt::simulation
