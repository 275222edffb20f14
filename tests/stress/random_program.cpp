#include "stress/random_program.hpp"

#include <array>
#include <chrono>
#include <functional>
#include <future>
#include <string_view>
#include <thread>
#include <vector>

#include "stress/actor.hpp"
#include "stress/pinning.hpp"
#include "support/counting_resource.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

using std::chrono::microseconds;

// Longer programs reach deeper backlogs; shorter ones start and shut down more often.
constexpr std::size_t most_acts = 600;
constexpr int most_other_actors = 2;

// What a scheduler may hold once a program's tasks have ended, before it has had time to return
// any.
constexpr std::size_t most_bytes = std::size_t{8} << 20;
constexpr std::size_t most_bytes_per_worker = std::size_t{256} << 10;

// Far longer than shutdown allows endless work, for the sake of a loaded machine.
constexpr std::chrono::seconds longest_shutdown{60};

/// The thread that is Game. Besides acting, it changes the scheduler under the other actors.
class Director {
 public:
  Director(Stage& stage, const CountingResource& memory, std::uint32_t seed)
      : stage_(stage), memory_(memory), seed_(seed) {}

  /// True if it shut down while work was under way.
  bool run() {
    stage_.game.attach();
    const int index_limit = stage_.scheduler.thread_index_limit();
    bool cut_short = false;
    std::vector<Task<>> others_done;
    std::vector<std::jthread> others;
    {
      Actor actor{stage_, seed_, 0};
      if (actor.one_in(16)) pin_ = make_pinner(stage_.scheduler);
      for (std::size_t left = actor.below(most_other_actors + 1); left != 0; --left) {
        const Event done{stage_.scheduler};
        others_done.push_back(done);
        others.emplace_back([this, done, seed = actor.below(1U << 30U)] {
          act_alone(static_cast<std::uint32_t>(seed));
          done.trigger();
        });
      }
      for (std::size_t left = actor.below(most_acts); left != 0; --left) {
        actor.one_in(16) ? meddle(actor) : actor.act();
      }
      cut_short = actor.one_in(3);
      if (cut_short) shut_down({.cancel = actor.one_in(2)});
    }
    when_all(stage_.scheduler, others_done).wait();
    others.clear();
    await([this] {
      stage_.game.pump();
      return !stage_.ledger.has_live_bodies();
    });
    stage_.ledger.require(memory_.live_bytes() <= most_bytes + workers_ * most_bytes_per_worker,
                          "the memory that a scheduler holds is bounded");
    stage_.ledger.require(
        stage_.scheduler.thread_index_limit() <= index_limit + most_other_actors + 1,
        "a destroyed named thread leaves its index to the next");
    shut_down({});
    return cut_short;
  }

 private:
  void shut_down(ShutdownOptions options) {
    std::promise<void> returned;
    const std::jthread watchdog{[this, future = returned.get_future()] {
      stage_.ledger.require(future.wait_for(longest_shutdown) == std::future_status::ready,
                            "shutdown returns");
    }};
    stage_.scheduler.shutdown(options);
    returned.set_value();
  }

  void act_alone(std::uint32_t seed) {
    Actor actor{stage_, seed, 0};
    for (std::size_t left = actor.below(most_acts); left != 0; --left) actor.act();
  }

  void meddle(Actor& actor) {
    switch (actor.below(6)) {
      case 0:
        return stage_.scheduler.set_workers(static_cast<int>(actor.below(workers_ + 2)));
      case 1:
        return stage_.scheduler.set_workers(static_cast<int>(workers_));
      case 2:
        return stage_.scheduler.set_spin(microseconds{actor.below(2) * 20});
      case 3:
        is_rendering_ = !is_rendering_;
        return is_rendering_ ? stage_.render.start() : stage_.render.stop();
      case 4:
        if (const std::size_t choice = actor.below(1024); pin_) pin_(choice);
        return;
      default:
        stage_.game.pump({.budget = microseconds{actor.below(200)}});
    }
  }

  Stage& stage_;
  const CountingResource& memory_;
  std::uint32_t seed_;
  std::size_t workers_ = static_cast<std::size_t>(stage_.scheduler.workers());
  bool is_rendering_ = false;
  std::function<void(std::size_t)> pin_;
};

}  // namespace

std::uint64_t run_random_program(std::uint32_t seed, int workers) {
  CountingResource memory;
  Ledger ledger{seed};
  bool cut_short = false;
  {
    Stage stage{ledger,
                {.workers = workers,
                 .max_standby = std::array{0, 8, Config{}.max_standby}.at(seed % 3),
                 .memory = &memory,
                 .log = [](LogLevel, std::string_view) {}}};
    // Neighbouring seeds would make the actors' small generator begin alike.
    cut_short = Director{stage, memory, static_cast<std::uint32_t>(std::mt19937{seed}())}.run();
  }
  ledger.audit(cut_short);
  ledger.require(memory.live_bytes() == 0, "all task memory is given back");
  ledger.require(!memory.overlapped(), "one thread at a time calls the memory resource");
  return ledger.tasks_run();
}

}  // namespace takt::test
