// Sends exceptions and source locations through everything that stores one, in a build where those
// types are as large as in Microsoft's standard library.

#include <array>
#include <atomic>
#include <exception>
#include <source_location>
#include <stdexcept>
#include <string>
#include <takt/takt.hpp>
#include <thread>

#include "require.hpp"

namespace {

[[noreturn]] void fail() { throw std::runtime_error{"no file"}; }

bool fails(auto action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return std::string{error.what()} == "no file";
  }
  return false;
}

takt::Task<int> await(takt::Scheduler& /*scheduler*/, takt::Task<> task) {
  co_await task;
  co_return 1;
}

void check_tasks(takt::Scheduler& scheduler) {
  struct Tiny {  // smaller than the exception that is stored in its place
    Tiny(Tiny&&) = default;
  };
  const takt::Event start{scheduler};
  const takt::Task<Tiny> task = scheduler.launch(takt::after(start), []() -> Tiny { fail(); });
  const takt::Task<> dependant = scheduler.launch(takt::after(task), [] {});
  const takt::Task<> all = takt::when_all(scheduler, task, dependant);
  const takt::Task<int> coroutine = await(scheduler, task);
  start.trigger();
  require(fails([&] { dependant.get(); }), "a dependant keeps an exception");
  require(fails([&] { takt::Task<Tiny>{task}.get(); }), "a task keeps an exception");
  require(fails([&] { all.get(); }), "when_all keeps an exception");
  require(fails([&] { coroutine.get(); }), "a coroutine keeps an exception");
}

void check_groups(takt::Scheduler& scheduler) {
  takt::TaskGroup group{scheduler};
  group.post([] { fail(); });
  require(fails([&] { group.wait(); }), "a group keeps an exception");
  require(group.wait() == takt::Status::done, "a group gives an exception once");

  takt::Graph graph{scheduler};
  graph.add([] { fail(); });
  require(fails([&] { graph.launch().get(); }), "a graph keeps an exception");

  const auto item = [](auto) { fail(); };
  require(fails([&] { takt::parallel_for(scheduler, 100, item); }), "a loop keeps an exception");
  require(fails([&] { takt::launch_for(scheduler, 100, item).get(); }),
          "a launched loop keeps an exception");

  std::atomic<bool> stolen{false};
  const auto first = [&] {
    while (!stolen) std::this_thread::yield();
  };
  const auto second = [&] {
    stolen = true;
    fail();
  };
  require(fails([&] { takt::join(scheduler, first, second); }), "a join keeps an exception");
}

// Enough to fill several of the queue's chunks.
void check_commands(takt::Scheduler& scheduler) {
  takt::NamedThread game{scheduler, "Game"};
  game.attach();
  std::size_t sum = 0;
  for (std::size_t i = 0; i < 1000; ++i)
    game.post([&sum, words = std::array{i, i + 1}] { sum += words[1] - words[0]; });
  game.fence().wait();
  require(sum == 1000, "commands keep their captures beside their sites");
}

void check_sites(takt::Scheduler& scheduler) {
  const std::string place = "wide_types.cpp:" + std::to_string(__LINE__ + 1);
  const takt::Event event{scheduler};
  event.cancel();
  std::string message;
  try {
    event.get();
  } catch (const takt::Cancelled& error) {
    message = error.what();
  }
  require(message.find(place) != std::string::npos, "a task keeps its site");
}

}  // namespace

int main() {
  require(sizeof(std::source_location) > 2 * sizeof(void*), "source_location is the stand-in");
  require(sizeof(std::exception_ptr) > sizeof(void*), "exception_ptr is the stand-in");
  takt::Scheduler scheduler{{.workers = 2}};
  check_tasks(scheduler);
  check_groups(scheduler);
  check_commands(scheduler);
  check_sites(scheduler);
}
