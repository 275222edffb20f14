// Each allocation that a piece of work asks of the memory resource is refused in turn.

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <new>
#include <optional>
#include <takt/takt.hpp>
#include <vector>

#include "support/fixture.hpp"
#include "support/lifetime.hpp"

#if defined(__cpp_exceptions)

namespace takt::test {
namespace {

/// Refuses one allocation: the one that follows `granted` others.
class RefusingResource final : public std::pmr::memory_resource {
 public:
  RefusingResource(memory_resource& upstream, int granted) : upstream_(upstream), left_(granted) {}

  /// True if it has refused. It will not from now on.
  bool disarm() { return left_.exchange(-1) < 0; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (left_-- == 0) throw std::bad_alloc{};
    return upstream_.allocate(bytes, alignment);
  }
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    upstream_.deallocate(block, bytes, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  memory_resource& upstream_;
  std::atomic<int> left_;
};

// Enough at once to outgrow the deques and the first slabs.
constexpr int tasks = 600;

class MemoryFaultTest : public ConfigTest {
 protected:
  /// `work` runs `tasks` bodies. Without memory it must still do so, or report `std::bad_alloc`.
  void refuse_each_allocation(const std::function<void(Scheduler&)>& work) {
    int granted = 0;
    while (survives(work, granted) && !HasFailure()) ++granted;
    EXPECT_GT(granted, 0);
  }

  auto body() {
    return [this, token = lifetime_.token(), ballast = std::array<char, 1800>{}] {
      ran_ += token.intact() ? 1 + ballast[0] : 0;
    };
  }

 private:
  // False once `work` needs no more than is granted.
  bool survives(const std::function<void(Scheduler&)>& work, int granted) {
    SCOPED_TRACE(testing::Message{} << "after " << granted << " allocations");
    RefusingResource resource{memory, granted};
    std::atomic<bool> reported = false;
    Config settings = config();
    settings.memory = &resource;
    settings.on_error = [&](const std::exception_ptr&) { reported = true; };
    std::optional<Scheduler> scheduler;
    ran_ = 0;
    try {
      work(scheduler.emplace(settings));
    } catch (const std::bad_alloc&) {
      reported = true;
    }
    const bool refused = resource.disarm();
    EXPECT_TRUE(reported ? refused : ran_ == tasks) << ran_ << " ran";
    if (scheduler) {
      EXPECT_EQ(scheduler->launch([] { return 1; }).get(), 1);
    }
    scheduler.reset();
    EXPECT_LE(ran_, tasks);
    EXPECT_EQ(lifetime_.alive(), 0);
    EXPECT_EQ(memory.live_bytes(), 0U);
    return refused;
  }

  Lifetime lifetime_;
  std::atomic<int> ran_ = 0;
};
TAKT_SUITE(OutOfMemory, MemoryFaultTest, 0, 2);

/// Makes every task behind one event, so that all of them are pending and then ready at once.
void release_together(Scheduler& scheduler, const std::function<Task<>(const Event&)>& make) {
  const Event event{scheduler};
  std::vector<Task<>> made(tasks);
  for (Task<>& task : made) task = make(event);
  event.trigger();
  when_all(scheduler, made).get();
}

TEST_P(OutOfMemory, InThePool) {
  refuse_each_allocation([&](Scheduler& scheduler) {
    release_together(scheduler, [&](const Event& event) {
      return scheduler.launch(after(event),
                              [&] { this_task::complete_after(scheduler.launch(body())); });
    });
  });
}

TEST_P(OutOfMemory, InAGroupAndItsLoops) {
  refuse_each_allocation([&](Scheduler& scheduler) {
    TaskGroup group{scheduler};
    for (int i = 0; i < tasks / 5; ++i) {
      group.post(body());
      group.post([&] { join(scheduler, body(), body()); });
      group.post([&] { parallel_for(scheduler, 2, [&](std::size_t) { body()(); }); });
    }
    group.wait();
  });
}

TEST_P(OutOfMemory, OnANamedThread) {
  refuse_each_allocation([&](Scheduler& scheduler) {
    NamedThread render{scheduler, "Render"};
    render.start();
    release_together(scheduler, [&](const Event& go) { return render.launch(after(go), body()); });
  });
}

TEST_P(OutOfMemory, InAPipe) {
  refuse_each_allocation([&](Scheduler& scheduler) {
    Pipe pipe{scheduler, {.width = 2}};
    release_together(scheduler, [&](const Event& go) { return pipe.launch(after(go), body()); });
  });
}

TEST_P(OutOfMemory, InAGraph) {
  refuse_each_allocation([&](Scheduler& scheduler) {
    NamedThread game{scheduler, "Game"};
    game.attach();
    Graph graph{scheduler};
    const Graph::Node root = graph.add([] {});
    for (int i = 0; i < tasks / 3; ++i) {
      graph.connect(root, graph.add(body()));
      graph.connect(root, graph.add_on(game, body()));
      graph.connect(root, graph.add_for(1, [own = body()](Chunk) { own(); }));
    }
    graph.launch().get();
  });
}

TEST_P(OutOfMemory, InCoroutinesAndTimers) {
  const auto coroutine = [](Scheduler& scheduler, Task<> first, auto last) -> Task<int> {
    co_await first;
    co_await delay(scheduler, std::chrono::microseconds{10});
    last();
    co_return 0;
  };
  refuse_each_allocation([&](Scheduler& scheduler) {
    release_together(scheduler, [&](const Event& go) { return coroutine(scheduler, go, body()); });
  });
}

}  // namespace
}  // namespace takt::test

#endif
