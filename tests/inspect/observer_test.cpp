#include <map>
#include <mutex>
#include <set>
#include <takt/adapters/tracy.hpp>

#include "inspect.hpp"

namespace takt::test {
namespace {

/// Checks that spans nest, and remembers them.
class Witness final : public Observer {
 public:
  using Seen = std::pair<SpanKind, std::string>;

  void on_thread_join(const ThreadInfo& thread) noexcept override {
    const std::scoped_lock lock{mutex_};
    joined.insert(thread.name);
  }
  void on_thread_leave(const ThreadInfo& thread) noexcept override {
    const std::scoped_lock lock{mutex_};
    left.insert(thread.name);
  }
  void on_span_begin(const Span& span) noexcept override {
    const std::scoped_lock lock{mutex_};
    open_[here()].push_back(seen(span));
  }
  void on_span_end(const Span& span) noexcept override {
    const std::scoped_lock lock{mutex_};
    std::vector<Seen>& open = open_[here()];
    ASSERT_FALSE(open.empty());
    EXPECT_EQ(open.back(), seen(span));
    open.pop_back();
    spans.insert(seen(span));
  }

  std::multiset<std::string> joined;
  std::multiset<std::string> left;
  std::multiset<Seen> spans;

 private:
  static Seen seen(const Span& span) {
    return {span.kind, span.name != nullptr ? span.name : std::to_string(span.site.line())};
  }

  std::mutex mutex_;
  std::map<std::thread::id, std::vector<Seen>> open_;
};

TAKT_SUITE(AnObserver, ConfigTest, 0);

TEST_P(AnObserver, HearsOfEveryThreadAndSpan) {
  Witness witness;
  Config settings = config();
  settings.observer = &witness;
  int line = 0;
  {
    Scheduler scheduler{settings};
    NamedThread render{scheduler, "Render"};
    render.start();
    const Frame frame{scheduler, {.name = "tick"}};
    const Task<> unnamed = scheduler.launch(nothing);
    line = __LINE__ - 1;
    render.post({.name = "draw"},
                [&] { parallel_for(scheduler, {.name = "tiles"}, 99, [](std::size_t) {}); });
    Event gate{scheduler, {.name = "gate"}};
    when_all(scheduler, unnamed, render.fence()).wait();
    gate.wait_for(1ms);
  }
  EXPECT_EQ(witness.joined.count("Render"), 1U);
  EXPECT_GE(std::ssize(witness.joined), workers() + 1);
  EXPECT_EQ(witness.left, witness.joined);
  EXPECT_EQ(witness.spans.count({SpanKind::frame, "tick"}), 1U);
  EXPECT_EQ(witness.spans.count({SpanKind::task, "draw"}), 1U);
  EXPECT_EQ(witness.spans.count({SpanKind::task, std::to_string(line)}), 1U);
  EXPECT_GE(witness.spans.count({SpanKind::loop, "tiles"}), 1U);
  EXPECT_EQ(witness.spans.count({SpanKind::wait, "gate"}), 1U);
}

TEST(TracysObserver, IsNullInAProgramWithoutTracy) { EXPECT_EQ(tracy_observer(), nullptr); }

}  // namespace
}  // namespace takt::test
