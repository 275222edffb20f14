#include "workloads/engine.hpp"

#include <algorithm>
#include <deque>
#include <string_view>
#include <thread>

#include "harness/timing.hpp"
#include "harness/work.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

class Engine {
 public:
  explicit Engine(const Looper& looper) {
    for (const Description& description : describe_frame()) add(description, looper);
  }

  [[nodiscard]] std::span<const System> systems() const { return systems_; }

  void check_frame() {
    ++frames_;
    for (const State& state : states_) check(state.runs == frames_, "every system runs once");
    check(take_tally() == tally_a_frame_, "every item runs once");
  }

 private:
  struct alignas(cache_line) State {
    std::uint64_t serial_us = 0;
    Loop loop;
    Pass run_loop;
    std::size_t runs = 0;
  };

  void add(const Description& description, const Looper& looper) {
    State& state = states_.emplace_back();
    state.serial_us = description.serial_us;
    if (description.items > 0) {
      const auto item = std::chrono::nanoseconds{1us} * description.loop_us / description.items;
      state.loop = {static_cast<std::size_t>(description.items),
                    static_cast<std::size_t>(std::max<std::int64_t>(1us / item, 1)),
                    [work = Work{item}](std::size_t begin, std::size_t end) {
                      work(end - begin);
                      tally(triangle(end) - triangle(begin));
                    }};
      state.run_loop = looper.prepare(state.loop);
      tally_a_frame_ += triangle(state.loop.size);
    }
    System system{
        description.name, description.place, {}, [this, index = systems_.size()] { run(index); }};
    for (const std::string_view name : description.after) {
      const auto found = std::ranges::find(systems_, name, &System::name);
      check(found != systems_.end(), "a system is listed after its prerequisites");
      system.after.push_back(static_cast<std::size_t>(found - systems_.begin()));
    }
    systems_.push_back(std::move(system));
  }

  void run(std::size_t index) {
    const System& system = systems_[index];
    for (const std::size_t earlier : system.after) {
      check(states_[earlier].runs == frames_ + 1, "a system starts after its prerequisites");
    }
    if (system.place == Place::render) {
      if (render_ == std::thread::id{}) render_ = std::this_thread::get_id();
      check(render_ == std::this_thread::get_id(), "one thread runs all of Render's systems");
    }
    State& state = states_[index];
    microsecond_(state.serial_us);
    if (state.run_loop) state.run_loop();
    ++state.runs;
  }

  Work microsecond_{1us};
  std::vector<System> systems_;
  std::deque<State> states_;  // A prepared loop refers to its state, which so must not move.
  std::uint64_t tally_a_frame_ = 0;
  std::size_t frames_ = 0;
  std::thread::id render_;
};

}  // namespace

Measures engine(const Run& run, const PrepareFrame& prepare_frame, const Looper& looper) {
  Engine game{looper};
  return time_passes(run, 1, prepare_frame(game.systems()), [&] { game.check_frame(); });
}

}  // namespace bench
