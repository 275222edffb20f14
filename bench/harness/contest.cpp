#include "harness/contest.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>

#include "harness/system.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

constexpr int most_threads = 4096;

void print(const Measures& measures) {
  for (const auto& [name, value] : measures) std::cout << name << ' ' << value << '\n';
}

// A workload's bare name stands for all its variants.
bool selects(std::string_view wanted, std::string_view name) {
  return wanted == name || wanted == name.substr(0, name.find('/'));
}

int run_entries(const Entries& entries, const std::string& wanted, const Run& run) {
  bool found = false;
  for (const Entry& entry : entries) {
    if (!wanted.empty() && !selects(wanted, entry.name)) continue;
    found = true;
    std::cout << "# " << entry.name << '\n' << std::flush;
    print(entry.measure(run));
  }
  if (!found) std::cerr << "No entry is called '" << wanted << "'; see --list.\n";
  return found ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int contest(int argc, const char* const* argv, std::string_view contestant,
            const Entries& entries) {
  Run run{.threads = std::max(2, usable_cpus())};
  std::string wanted;
  double pace = 0;
  bool list = false;
  bool probe = false;

  CLI::App app{"One contestant of takt's benchmark. It prints times in nanoseconds."};
  app.add_option("entry", wanted, "The workload to run; by default all");
  app.add_option("--threads", run.threads, "Threads that do work")
      ->check(CLI::Range(1, most_threads));
  app.add_option("--size", run.size, "The workload's size, in its own terms")
      ->check(CLI::PositiveNumber);
  app.add_option("--pace", pace, "Steps of work in a nanosecond; by default measured")
      ->check(CLI::PositiveNumber);
  app.add_option("--hertz", run.hertz, "Frames a second")->check(CLI::PositiveNumber);
  const std::map<std::string, Rival> rivals{
      {"steady", Rival::steady}, {"bursty", Rival::bursty}, {"takt", Rival::takt}};
  app.add_option("--rival", run.rival, "The other program in the contended workload")
      ->transform(CLI::CheckedTransformer(rivals, CLI::ignore_case));
  app.add_flag("--smoke", run.smoke, "Only check the results, at small sizes");
  app.add_flag("--list", list, "Print the contestant's name, then its entries");
  app.add_flag("--probe", probe, "Print the machine's pace and cross-CPU latency");
  CLI11_PARSE(app, argc, argv);

  if (list) {
    std::cout << contestant << '\n';
    for (const Entry& entry : entries) std::cout << entry.name << '\n';
    return EXIT_SUCCESS;
  }
  if (probe) {
    print({{"pace", measure_pace()}, {"latency", cross_cpu_latency()}});
    return EXIT_SUCCESS;
  }
  set_pace(pace > 0 ? pace : measure_pace());
  return run_entries(entries, wanted, run);
}

void check(bool holds, const char* promise) {
  if (holds) return;
  std::cerr << "Wrong result. Expected: " << promise << '\n';
  std::_Exit(EXIT_FAILURE);
}

}  // namespace bench
