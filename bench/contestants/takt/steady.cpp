// Counts what takt allocates in a steady frame. It is an executable of its own, since it replaces
// the global `operator new`.

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory_resource>
#include <new>

#include "contestants/takt/stage.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

std::atomic<long> news{0};

void* from_heap(std::size_t bytes, std::size_t alignment) {
  void* block = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  if (block == nullptr) throw std::bad_alloc{};
  return block;
}

class CountingResource : public std::pmr::memory_resource {
 public:
  [[nodiscard]] long calls() const { return calls_; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    ++calls_;
    return from_heap(bytes, alignment);
  }
  void do_deallocate(void* block, std::size_t, std::size_t) override { std::free(block); }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::atomic<long> calls_{0};
};

// What every task and loop item does.
struct Job {
  Work work{1us};

  void operator()() const {
    work();
    tally(1);
  }
};

void play_frame(takt::Scheduler& scheduler, takt::NamedThread& render, takt::Pipe& pipe,
                takt::Graph& graph) {
  constexpr std::uint64_t width = 200;
  const Job job;
  const auto chunk_job = [job](takt::Chunk chunk) {
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) job();
    return chunk.end - chunk.begin;
  };
  const takt::Frame frame{scheduler, {.budget = 16ms}};

  const takt::Event input{scheduler};
  const takt::Task<> ai =
      scheduler.launch({.priority = takt::Priority::high}, takt::after(input), job);
  const takt::Task<> physics = takt::launch_for(scheduler, takt::after(input), width, chunk_job);
  const takt::Task<> draw = render.launch(takt::after(ai, physics), job);
  input.trigger();

  takt::TaskGroup group{scheduler};
  for (std::uint64_t i = 0; i < width; ++i) group.post(job);
  takt::parallel_for_chunks(scheduler, width, chunk_job);
  const std::size_t counted =
      takt::parallel_reduce(scheduler, width, std::size_t{0}, chunk_job, std::plus<>{});
  takt::join(scheduler, job, job);
  group.wait();

  for (std::uint64_t i = 0; i < width; ++i) render.post(job);
  takt::when_all(scheduler, draw, pipe.launch(job), graph.launch(), render.fence()).wait();
  check(counted == width && take_tally() == (5 * width) + 7, "every task and item runs once");
}

Measures steady_frames(const Run& run) {
  CountingResource memory;
  Stage stage{run, &memory};
  takt::NamedThread render{stage.scheduler, "Render"};
  render.start();
  takt::Pipe pipe{stage.scheduler};
  takt::Graph graph{stage.scheduler};
  const takt::Graph::Node cull = graph.add({.name = "cull"}, Job{});
  graph.connect(cull, graph.add_on(render, {.name = "draw"}, Job{}));
  const auto play = [&] {
    for (std::size_t frame = run.size_or(150, 5); frame > 0; --frame) {
      play_frame(stage.scheduler, render, pipe, graph);
    }
  };
  play();
  const long news_before = news;
  const long calls_before = memory.calls();
  check(news_before > 0 && calls_before > 0, "both counters see the warm-up's allocations");
  play();
  const auto fresh_news = static_cast<double>(news - news_before);
  return {{"news", fresh_news},
          {"resource_calls", static_cast<double>(memory.calls() - calls_before)}};
}

}  // namespace
}  // namespace bench

// The standard library's array and nothrow forms call these.
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++bench::news;
  return bench::from_heap(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { std::free(block); }

int main(int argc, char** argv) {
  return bench::contest(argc, argv, "takt", {{"steady", bench::steady_frames}});
}
