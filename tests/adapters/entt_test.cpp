#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <takt/adapters/entt.hpp>
#include <takt/takt.hpp>
#include <utility>
#include <vector>

#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

using testing::HasSubstr;

struct Position {
  std::uint32_t value;
};
struct Velocity {
  std::uint32_t value;
};
/// Removing one leaves a tombstone in its storage.
struct Health {
  static constexpr bool in_place_delete = true;
  std::uint32_t value;
};
struct Frozen {};
struct Score {
  std::uint32_t value = 0;
};

template <class... Components>
using View = entt::view<entt::get_t<Components...>>;

/// Storages that differ in size and order, with gaps and recycled entities.
void populate(entt::registry& registry) {
  std::vector<entt::entity> entities(1000);
  registry.create(entities.begin(), entities.end());
  for (std::uint32_t i = 0; i < entities.size(); ++i) {
    registry.emplace<Position>(entities[i], i);
    if (i % 2 == 0) registry.emplace<Velocity>(entities[entities.size() - 1 - i], i);
    if (i % 3 == 0) registry.emplace<Health>(entities[i], i);
    if (i % 5 == 0) registry.emplace<Frozen>(entities[i]);
  }
  for (std::size_t i = 0; i < entities.size(); i += 7) registry.destroy(entities[i]);
  registry.emplace<Position>(registry.create(), 1U);
}

// No two of these that share a component commute, so a missing edge changes the score.
void accelerate(View<Velocity, const Position> view) {
  view.each([](Velocity& v, const Position& p) { v.value = v.value * 3 + p.value; });
}
void wound(View<Health> view) {
  view.each([](Health& h) { h.value = h.value * 5 + 1; });
}
void travel(Scheduler& scheduler, View<Position, const Velocity> view) {
  parallel_each(scheduler, view, [](Position& p, const Velocity& v) { p.value += v.value; });
}
void spawn(entt::registry& registry) { registry.emplace<Position>(registry.create(), 9U); }
void tally(View<const Position, const Health> view, Score& score) {
  view.each([&](const Position& p, const Health& h) {
    score.value = score.value * 7 + (p.value ^ h.value);
  });
}

entt::organizer game_systems(Scheduler& scheduler) {
  entt::organizer organizer;
  organizer.emplace<&accelerate>("accelerate");
  organizer.emplace<&wound>("wound");
  organizer.emplace<&travel>(scheduler, "travel");
  organizer.emplace<&tally>("tally");
  organizer.emplace<&spawn>();
  return organizer;
}

/// A system that uses `Component` as its constness says, and calls a function.
template <class Component>
void call(std::function<void()>& function, View<Component>) {
  function();
}

TAKT_SUITE(EnttSystems, SchedulerTest, 0);
TAKT_SUITE(EnttSystemsWithWorkers, SchedulerTest, 1);
TAKT_SUITE(EnttViews, SchedulerTest, 0);
TAKT_SUITE(EnttViewsWithWorkers, SchedulerTest, 1);

TEST_P(EnttSystems, GiveTheResultOfRunningThemOneByOne) {
  entt::registry serial;
  entt::registry parallel;
  populate(serial);
  populate(parallel);
  const entt::organizer organizer = game_systems(scheduler);
  Graph graph{scheduler};
  add_systems(graph, organizer, parallel);

  for (int frame = 0; frame < 20; ++frame) {
    for (const auto& system : organizer.graph()) system.callback()(system.data(), serial);
    ASSERT_EQ(graph.launch().wait(), Status::done);
    ASSERT_EQ(parallel.ctx().get<Score>().value, serial.ctx().get<Score>().value);
  }
  EXPECT_NE(serial.ctx().get<Score>().value, 0U);
}

TEST_P(EnttSystems, HaveTheirStoragesAndVariablesBeforeTheFirstLaunch) {
  entt::registry registry;
  Graph graph{scheduler};
  add_systems(graph, game_systems(scheduler), registry);
  EXPECT_NE(std::as_const(registry).storage<Health>(), nullptr);
  EXPECT_TRUE(registry.ctx().contains<Score>());
}

TEST_P(EnttSystems, KeepTheirNames) {
  entt::registry registry;
  Graph graph{scheduler};
  add_systems(graph, game_systems(scheduler), registry);
  EXPECT_THAT(graph.to_dot(), HasSubstr("accelerate"));
}

TEST_P(EnttSystemsWithWorkers, RunAtOnceIfTheyOnlyRead) {
  Counter running;
  std::function<void()> meet = [&] {
    running.add();
    running.await(2);
  };
  entt::organizer organizer;
  organizer.emplace<&call<const Position>>(meet);
  organizer.emplace<&call<const Position>>(meet);
  entt::registry registry;
  Graph graph{scheduler};
  add_systems(graph, organizer, registry);
  EXPECT_EQ(graph.launch().wait(), Status::done);
  EXPECT_EQ(running.value(), 2);
}

TEST_P(EnttSystems, DoNotReadWhatAFailedOneWasWriting) {
  bool read = false;
  std::function<void()> writer = [] { throw std::runtime_error("broken"); };
  std::function<void()> reader = [&] { read = true; };
  entt::organizer organizer;
  organizer.emplace<&call<Position>>(writer);
  organizer.emplace<&call<const Position>>(reader);
  entt::registry registry;
  Graph graph{scheduler};
  add_systems(graph, organizer, registry);
  EXPECT_THROW(graph.launch().get(), std::runtime_error);
  EXPECT_FALSE(read);
}

TEST_P(EnttSystems, CanBeConnectedToOtherNodes) {
  entt::registry registry;
  populate(registry);
  Graph graph{scheduler};
  std::uint32_t seen = 0;
  const Graph::Node show = graph.add({}, [&] { seen = registry.ctx().get<Score>().value; });
  const std::vector<Graph::Node> systems = add_systems(graph, game_systems(scheduler), registry);
  ASSERT_EQ(systems.size(), 5U);
  graph.connect(systems[3], show);
  graph.launch().get();
  EXPECT_NE(seen, 0U);
  EXPECT_EQ(seen, registry.ctx().get<Score>().value);
}

void expect_same_entities_as_each(Scheduler& scheduler, const auto& view) {
  std::mutex mutex;
  std::vector<entt::entity> visited;
  parallel_each(scheduler, {.grain = 16}, view, [&](entt::entity entity, const auto&...) {
    const std::scoped_lock lock{mutex};
    visited.push_back(entity);
  });
  std::vector<entt::entity> expected(view.begin(), view.end());
  std::ranges::sort(visited);
  std::ranges::sort(expected);
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(visited, expected);
}

TEST_P(EnttViews, VisitEachOfTheirEntitiesOnce) {
  entt::registry registry;
  populate(registry);
  expect_same_entities_as_each(scheduler, registry.view<Position>());
  expect_same_entities_as_each(scheduler, registry.view<Health>());
  expect_same_entities_as_each(scheduler, registry.view<entt::entity>());
  expect_same_entities_as_each(scheduler, registry.view<Velocity, Frozen>());
  expect_same_entities_as_each(scheduler, registry.view<Position, Health>(entt::exclude<Frozen>));
}

TEST_P(EnttViews, HandOverEachEntitysOwnComponents) {
  entt::registry registry;
  populate(registry);
  const auto view = registry.view<Position, const Velocity, Frozen>();
  parallel_each(scheduler, view, [](entt::entity entity, Position& p, const Velocity& v) {
    p.value = entt::to_integral(entity) + v.value;
  });
  ASSERT_NE(view.begin(), view.end());
  for (const auto [entity, p, v] : view.each()) {
    EXPECT_EQ(p.value, entt::to_integral(entity) + v.value);
  }
}

TEST_P(EnttViews, VisitNothingWithoutAStorage) {
  const entt::registry registry;
  Counter visits;
  parallel_each(scheduler, registry.view<Position>(), [&](const Position&) { visits.add(); });
  EXPECT_EQ(visits.value(), 0);
}

TEST_P(EnttViewsWithWorkers, AreSharedBetweenThreads) {
  entt::registry registry;
  populate(registry);
  Counter started;
  // The first visit does not return until a second has begun, which must be on another thread.
  parallel_each(scheduler, {.grain = 1}, registry.view<Position>(), [&](Position&) {
    started.add();
    started.await(2);
  });
  EXPECT_EQ(started.value(), static_cast<int>(registry.view<Position>().size()));
}

}  // namespace
}  // namespace takt::test
