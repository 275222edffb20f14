#include "realtime/studio.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <span>
#include <utility>

#if defined(__has_feature)
#if __has_feature(realtime_sanitizer)
#define TAKT_REALTIME_SANITIZER
#endif
#endif

#if defined(TAKT_REALTIME_SANITIZER)
#include <fstream>
#include <string>

// What the compiler calls around a [[clang::nonblocking]] function.
extern "C" void __rtsan_realtime_enter();
extern "C" void __rtsan_realtime_exit();
#endif

namespace takt::test {
namespace {

#if defined(TAKT_REALTIME_SANITIZER)
void set_checked(bool checked) {
  thread_local bool is_checked = false;
  if (std::exchange(is_checked, checked) != checked)
    checked ? __rtsan_realtime_enter() : __rtsan_realtime_exit();
}

void await_sleep(const ThreadInfo& thread) {
  await([&thread] {
    std::string status;
    std::getline(std::ifstream{"/proc/self/task/" + std::to_string(thread.os_id) + "/stat"},
                 status);
    return status.find(") S ") != std::string::npos;
  });
}
#else
void set_checked(bool /*checked*/) {}
void await_sleep(const ThreadInfo& /*thread*/) {}
#endif

// Long enough for other threads to join in.
void keep_busy(std::chrono::microseconds span) {
  const auto end = std::chrono::steady_clock::now() + span;
  while (std::chrono::steady_clock::now() < end) continue;
}

}  // namespace

Driver::Driver()
    : thread_([this] {
        for (int served = 0; requests_.await(served + 1), callback_ != nullptr; ++served) {
          set_checked(true);
          (*callback_)();
          set_checked(false);
          replies_.add();
        }
      }) {}

Driver::~Driver() {
  callback_ = nullptr;
  requests_.add();
  thread_.join();
}

void Driver::call(const std::function<void()>& callback) {
  callback_ = &callback;
  requests_.add();
  replies_.await(requests_.value());
}

Mix::Mix(Scheduler& dsp, std::size_t layers, std::size_t width, std::function<void()> also)
    : also_(std::move(also)), runs_(layers * width), graph_(dsp) {
  std::vector<Graph::Node> nodes;
  for (std::size_t at = 0; at < runs_.size(); ++at) {
    const std::size_t above = at < width ? at : at - width;
    const std::size_t beside = at < width ? at : above - above % width + (above + 1) % width;
    nodes.push_back(graph_.add([this, at, above, beside] {
      also_();
      runs_[at] = above == at ? runs_[at] + 1 : std::min(runs_[above], runs_[beside]);
    }));
    if (above == at) continue;
    graph_.connect(nodes[above], nodes[at]);
    graph_.connect(nodes[beside], nodes[at]);
  }
  graph_.prepare();
}

bool Mix::play() {
  ++plays_;
  return graph_.launch().wait() == Status::done &&
         std::ranges::count(runs_, plays_) == std::ssize(runs_);
}

Studio::Studio(int workers, std::pmr::memory_resource* dsp_memory)
    : ordinary({.workers = 1, .memory = &game_memory}),
      dsp({.workers = workers,
           .memory = dsp_memory != nullptr ? dsp_memory : &memory,
           .log = log.sink(),
           .on_thread_start = [this](const ThreadInfo&) { workers_started.add(); },
           .on_thread_end = [](const ThreadInfo&) { set_checked(false); },
           .worker_priority = ThreadPriority::realtime}),
      mix_(dsp, 8, 16, [this] { in_task(); }) {
  const auto fill = [this](Chunk chunk) {
    in_task();
    for (std::size_t at = chunk.begin; at < chunk.end; ++at) ++left_[at];
  };
  const auto copy = [this](Chunk chunk) {
    for (std::size_t at = chunk.begin; at < chunk.end; ++at) right_[at] = left_[at];
  };
  nested_.add_for(uses(writes_each(left_)), left_.size(), fill);
  nested_.add_for(uses(reads_each(left_), writes_each(right_)), right_.size(), copy);
  nested_.add(uses(reads(left_, right_)), [this] { expect(left_ == right_); });
  nested_.add([this] { run_loops(); });
  nested_.add({.priority = Priority::high}, [this] { expect(count_leaves(3) == 8); });
  nested_.add([this] { game.post([this] { ++posts_served; }); });
  nested_.prepare();
}

void Studio::callback() {
  if (!audio.is_current()) audio.attach();
  const Frame frame{dsp, {.budget = std::chrono::microseconds{1333}, .name = "audio"}};
  expect(mix_.play());
  expect(nested_.launch().wait() == Status::done);
  run_loops();
  expect(count_leaves(4) == 16);
  (++callbacks % 2 == 0 ? meter : game).post([this] { ++posts_served; });
}

void Studio::pump() {
  meter.pump();
  game.pump();
}

// A worker looks up the driver's level as it first wakes, which is no part of any listed call.
void Studio::check_workers() {
  workers_started.await(dsp.workers());
  for (const ThreadInfo& thread : dsp.threads()) {
    if (thread.role == ThreadRole::worker) await_sleep(thread);
  }
  checks_workers_ = true;
}

void Studio::in_task() const {
  if (checks_workers_) set_checked(true);
  keep_busy(std::chrono::microseconds{1});
}

void Studio::run_loops() {
  constexpr std::size_t count = 32;
  std::array<std::size_t, count> values{};
  parallel_for(dsp, count, [&](std::size_t at) {
    in_task();
    values[at] = at;
  });
  const auto sum_of = [&values](Chunk chunk) {
    const auto part = std::span{values}.subspan(chunk.begin, chunk.end - chunk.begin);
    return std::reduce(part.begin(), part.end());
  };
  expect(parallel_reduce(dsp, count, std::size_t{0}, sum_of, std::plus{}) ==
         count * (count - 1) / 2);

  std::atomic<std::size_t> items = 0;
  const auto tally = [&items](Chunk chunk) { items += chunk.end - chunk.begin; };
  expect(launch_for(dsp, count, tally).wait() == Status::done && items == count);
}

int Studio::count_leaves(int depth) {
  in_task();
  if (depth == 0) return 1;
  int left = 0;
  int right = 0;
  join(dsp, [&] { left = count_leaves(depth - 1); }, [&] { right = count_leaves(depth - 1); });
  return left + right;
}

}  // namespace takt::test
