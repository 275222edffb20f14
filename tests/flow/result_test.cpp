// A temporary handle gives a value, and takes it away from nobody.

#include <any>
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <queue>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>

#include "contract/contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Results, GameTest, 0, 2);

using Boxed = std::unique_ptr<int>;
using Boxes = std::vector<Boxed>;

Boxed make_box() { return std::make_unique<int>(7); }
std::string make_text() { return std::string(1000, 'x'); }  // NOLINT(*-braced-init-list)

/// As a cache's `find` does.
template <class T>
Task<T> copy_of(const Task<T>& entry) {
  return entry;
}

template <class T>
Task<T> await_temporary(Scheduler& /*scheduler*/, Task<T> task) {
  co_return co_await std::move(task);
}

TEST_P(Results, AreCopiedFromATemporaryWhileAnotherHandleCanReadThem) {
  const auto coroutine = [](Scheduler&) -> Task<std::string> { co_return make_text(); };
  for (const Task<std::string>& entry : {scheduler.launch(make_text), coroutine(scheduler)}) {
    EXPECT_EQ(copy_of(entry).get(), make_text());
    EXPECT_EQ(await_temporary(scheduler, entry).get(), make_text());
    EXPECT_EQ(static_cast<const Task<std::string>&&>(entry).get(), make_text());
    EXPECT_EQ(entry.get(), make_text());
  }
}

TEST_P(Results, AreMovedFromTheOnlyHandleWhichIsLeftEmpty) {
  Task<std::string> task = scheduler.launch(make_text);
  const void* const characters = task.get().data();
  const std::string text = std::move(task).get();
  EXPECT_EQ(text.data(), characters);
  TAKT_EXPECT_MISUSE(task.get(), "empty Task");  // NOLINT(*-use-after-move)
}

TEST_P(Results, OutliveTheTemporaryInARangeFor) {
  const auto shared = std::make_shared<int>();
  const auto make = [&] { return std::vector(3, shared); };
  int items = 0;
  for (const std::shared_ptr<int>& item : scheduler.launch(make).get()) {
    ASSERT_EQ(shared.use_count(), 4);
    items += item == shared ? 1 : 0;
  }
  EXPECT_EQ(items, 3);
}

TEST_P(Results, ThatCannotBeCopiedAreRefusedWhileAnotherHandleCanReadThem) {
  const Task<Boxed> entry = scheduler.launch(make_box);
  entry.wait();
  TAKT_EXPECT_MISUSE(copy_of(entry).get(), "the result cannot be copied");
  EXPECT_EQ(*entry.get(), 7);
}

TEST_P(Results, AreNotHeldBackByTaktsOwnHandles) {
  Scheduler other{{.workers = 1}};
  TaskGroup group{scheduler};
  Pipe pipe{scheduler};
  for (int round = 0; round < 100; ++round) {
    for (Executor* executor : std::array<Executor*, 4>{&scheduler, &group, &pipe, &game}) {
      ASSERT_EQ(*executor->launch(make_box).get(), 7);
      ASSERT_EQ(*await_temporary(scheduler, executor->launch(make_box)).get(), 7);
    }
    ASSERT_EQ(*await_temporary(scheduler, other.launch(make_box)).get(), 7);

    Task<Boxed> task = scheduler.launch(make_box);
    const auto kept = after(copy_of(task));
    const std::array dependants{when_all(scheduler, task), Task<>{when_any(scheduler, task)},
                                other.launch(kept, nothing), group.launch(kept, nothing)};
    ASSERT_EQ(*std::move(task).get(), 7);
    for (const Task<>& dependant : dependants) ASSERT_EQ(dependant.wait(), Status::done);
  }
}

TEST_P(Results, AreNotHeldBackByHandlesThatCanNoLongerReadThem) {
  Task<Boxed> task = scheduler.launch(make_box);
  std::vector<Task<>> plain{task};
  Task<Boxed> converted = task;
  plain.push_back(std::move(converted));
  Task<Boxed> assigned_from = task;
  plain.front() = std::move(assigned_from);
  Task<Boxed> overwritten = task;
  overwritten = {};
  Task<Boxed> overwritten_as_plain = task;
  static_cast<Task<>&>(overwritten_as_plain) = Task<>{};
  EXPECT_EQ(*std::move(task).get(), 7);
}

TEST_P(Results, AreHeldBackByAHandleThatWasAssignedOrMoved) {
  Task<std::string> task = scheduler.launch(make_text);
  Task<std::string> assigned;
  assigned = task;
  const Task<std::string> moved = std::move(assigned);
  EXPECT_EQ(std::move(task).get(), make_text());
  EXPECT_EQ(moved.get(), make_text());
}

TEST_P(Results, ReachBothOfTwoRacingTemporaries) {
  for (int round = 0; round < 50; ++round) {
    std::array<Task<std::string>, 2> tasks{scheduler.launch(make_text)};
    tasks[1] = tasks[0];
    tasks[0].wait();
    on_foreign_threads(2, [&](int side) {
      jitter(round * side);
      EXPECT_EQ(std::move(tasks.at(static_cast<std::size_t>(side))).get(), make_text());
    });
  }
}

#if defined(__cpp_exceptions)
TEST_P(Results, ThatCannotBeCopiedReachExactlyOneOfTwoRacingTemporaries) {
  for (int round = 0; round < 50; ++round) {
    std::array<Task<Boxed>, 2> tasks{scheduler.launch(make_box)};
    tasks[1] = tasks[0];
    tasks[0].wait();
    std::atomic<int> refused{0};
    on_foreign_threads(2, [&](int side) {
      jitter(round * side);
      Task<Boxed>& task = tasks.at(static_cast<std::size_t>(side));
      if (throws<Error>("another handle", [&] { EXPECT_EQ(*std::move(task).get(), 7); })) ++refused;
    });
    ASSERT_EQ(refused, 1);
  }
}

TEST_P(Results, GiveWayToAFailureThatEveryHandleSees) {
  struct Tiny {  // smaller than the exception that is stored in its place
    Tiny(Tiny&&) = default;
  };
  const Task<Tiny> task = scheduler.launch([]() -> Tiny { throw std::runtime_error{"no file"}; });
  task.wait();
  EXPECT_TRUE(throws<std::runtime_error>("no file", [&] { copy_of(task).get(); }));
  EXPECT_TRUE(throws<std::runtime_error>("no file", [&] { task.get(); }));
}
#endif

TEST_P(Results, ThatCannotBeMovedAreReadInPlace) {
  const auto task = scheduler.launch([] { return std::atomic<int>{3}; });
  EXPECT_EQ(copy_of(task).get(), 3);
  EXPECT_EQ(task.get(), 3);
  EXPECT_EQ(scheduler.launch([] { return std::atomic<int>{4}; }).get(), 4);
}

// Each of these shapes can be copied just if its `Part` can.
template <class Part>
struct Shapes {
  struct Explicit {
    explicit Explicit(int /*unused*/) {}
  };
  struct Level {
    std::string name;
    std::array<char, 300> padding;
    char path[260];  // NOLINT(*-c-arrays)
    std::optional<std::string> title;
    std::any extra;
    Part part;
    union {
      int whole;
      float real;
    };
    int last = 0;
  };
  struct Tree {
    std::vector<Tree> children;
    std::optional<Part> part;
  };
  struct Extended : Level {
    std::variant<int, std::string> more;
  };
  struct Bound {
    int& counter;
    const std::string& name;
    std::variant<int, Part> part;
    Explicit required;
  };
  struct Nested {
    std::any extra;
    Extended inner;
  };
  struct Optional {
    std::optional<Level> level;
  };
  struct Derived : std::vector<Part> {
    Derived() = default;
  };

  using All = std::tuple<Part, std::map<int, Part>, std::unordered_map<int, std::deque<Part>>,
                         std::queue<Part>, std::optional<Part>, std::pair<int, Part>,
                         std::tuple<int, Part>, std::variant<int, Part>, std::array<Part, 2>, Level,
                         std::vector<Level>, Tree, Extended, Nested, Optional, Derived>;
};

template <class... Each>
constexpr std::size_t copyable_among(std::type_identity<std::tuple<Each...>> /*types*/) {
  return (std::size_t{detail::can_copy<Each>()} + ...);
}
using Honest = Shapes<std::vector<int>>;
static_assert(copyable_among(std::type_identity<Honest::All>{}) == std::tuple_size_v<Honest::All>);
static_assert(copyable_among(std::type_identity<Shapes<Boxes>::All>{}) == 0);
static_assert(detail::can_copy<Honest::Bound>() && !detail::can_copy<Shapes<Boxes>::Bound>());
static_assert(detail::can_copy<std::shared_ptr<Boxes>>() && detail::can_copy<std::span<Boxed>>() &&
              detail::can_copy<std::vector<Task<Boxed>>>());

TEST_P(Results, ThatOnlyClaimToBeCopyableAreMoved) {
  using Level = Shapes<Boxes>::Level;
  const auto load = [] {
    Level level{};
    level.part.push_back(make_box());
    return level;
  };
  EXPECT_EQ(*scheduler.launch(load).get().part.at(0), 7);
  const auto load_part = [&load] { return load().part; };
  EXPECT_EQ(*await_temporary(scheduler, scheduler.launch(load_part)).get().at(0), 7);
}

}  // namespace
}  // namespace takt::test
