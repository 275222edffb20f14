// A frame that has the same shape every time: built once, and launched without allocating.

#include <cstdio>
#include <takt/takt.hpp>

int main() {
  takt::Scheduler scheduler;
  takt::NamedThread render{scheduler, "Render"};
  render.start();
  int time = 0;
  int bodies = 0;
  int bones = 0;
  int drawn = 0;

  takt::Graph graph{scheduler};
  const takt::Graph::Node input = graph.add({.name = "input"}, [&] { ++time; });
  const takt::Graph::Node physics = graph.add({.name = "physics"}, [&] { bodies = time; });
  const takt::Graph::Node animate = graph.add({.name = "animate"}, [&] { bones = time; });
  const takt::Graph::Node draw =
      graph.add_on(render, {.name = "draw"}, [&] { drawn += bodies + bones; });
  graph.connect(input, physics);
  graph.connect(input, animate);
  graph.connect(physics, draw);
  graph.connect(animate, draw);

  for (int frame = 0; frame < 100; ++frame) graph.launch().get();

  std::printf("%s\n", graph.to_dot().c_str());
  return drawn == 100 * 101 ? 0 : 1;
}
