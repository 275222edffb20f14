// EnTT's systems as a graph, with one of them spread over the workers.

#include <cstdio>
#include <takt/adapters/entt.hpp>
#include <takt/takt.hpp>

namespace {

struct Position {
  int x = 0;
};
struct Velocity {
  int x = 0;
};
struct Age {
  int frames = 0;
};

void accelerate(entt::view<entt::get_t<Velocity>> view) {
  view.each([](Velocity& velocity) { ++velocity.x; });
}

void travel(takt::Scheduler& scheduler, entt::view<entt::get_t<Position, const Velocity>> view) {
  takt::parallel_each(scheduler, view, [](Position& p, const Velocity& v) { p.x += v.x; });
}

void grow_older(entt::view<entt::get_t<Age>> view) {
  view.each([](Age& age) { ++age.frames; });
}

}  // namespace

int main() {
  takt::Scheduler scheduler;
  entt::registry registry;
  for (int i = 0; i < 10'000; ++i) {
    const entt::entity entity = registry.create();
    registry.emplace<Position>(entity);
    registry.emplace<Velocity>(entity);
    registry.emplace<Age>(entity);
  }

  entt::organizer organizer;
  organizer.emplace<&accelerate>("accelerate");
  organizer.emplace<&travel>(scheduler, "travel");  // After accelerate, which writes Velocity.
  organizer.emplace<&grow_older>("grow older");     // Beside both.

  takt::Graph graph{scheduler};
  takt::add_systems(graph, organizer, registry);
  for (int frame = 0; frame < 10; ++frame) graph.launch().get();

  int arrived = 0;
  for (const auto [entity, position, age] : registry.view<Position, Age>().each()) {
    if (position.x == 10 * 11 / 2 && age.frames == 10) ++arrived;
  }
  std::printf("%d entities arrived\n", arrived);
  return arrived == 10'000 ? 0 : 1;
}
