// takt in an audio callback, on a scheduler of its own.

#include <chrono>
#include <vector>

#include "contestants/takt/stage.hpp"

namespace bench {
namespace {

Measures audio_graph(const Run& run) {
  takt::Scheduler dsp{
      {.workers = run.threads - 1, .worker_priority = takt::ThreadPriority::realtime}};
  takt::NamedThread driver{dsp, "Audio"};
  takt::Graph graph{dsp};
  return audio(run, [&](std::span<const AudioNode> nodes) -> Pass {
    std::vector<takt::Graph::Node> added;
    for (const AudioNode& node : nodes) {
      added.push_back(graph.add([&node] { node.run(); }));
      for (const std::size_t input : node.inputs) graph.connect(added[input], added.back());
    }
    graph.prepare();
    return [&] {
      if (!driver.is_current()) driver.attach();
      const takt::Frame frame{dsp, {.budget = std::chrono::microseconds{1333}}};
      graph.launch().wait();
    };
  });
}

}  // namespace

void add_audio_entries(Entries& entries) { entries.push_back({"audio", audio_graph}); }

}  // namespace bench
