// Runs random programs until its time is up. scripts/soak is its front end.

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <future>
#include <iostream>
#include <string>
#include <vector>

#include "stress/random_program.hpp"

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds longest_program{120};

  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 3) {
    std::cerr << "usage: soak SECONDS FIRST_SEED WORKERS...\n";
    return 2;
  }
  const auto end = Clock::now() + std::chrono::seconds{std::stoll(arguments[0])};
  auto seed = static_cast<std::uint32_t>(std::stoul(arguments[1]));
  const std::vector<std::string> worker_counts(arguments.begin() + 2, arguments.end());

  std::uint64_t programs = 0;
  std::uint64_t tasks = 0;
  do {
    const int workers = std::stoi(worker_counts[seed % worker_counts.size()]);
    auto program = std::async(std::launch::async, takt::test::run_random_program, seed, workers);
    if (program.wait_for(longest_program) == std::future_status::timeout) {
      std::cerr << "The program of seed " << seed << " hangs with " << workers << " workers\n";
      std::abort();
    }
    tasks += program.get();
    ++programs;
    ++seed;
  } while (Clock::now() < end);
  std::cout << tasks << " tasks ran in " << programs << " programs, and kept every promise\n";
}
