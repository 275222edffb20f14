#include "engine.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

namespace audio {

Engine::Program::Program(takt::Scheduler& dsp, std::uint32_t number)
    : edition(number), patch(make_patch(number)), graph(dsp) {
  std::vector<takt::Graph::Node> nodes;
  for (Unit& unit : patch) {
    nodes.push_back(graph.add({.name = "unit"}, [this, &unit] { unit.render(patch, samples); }));
    for (const std::size_t input : unit.inputs()) graph.connect(nodes[input], nodes.back());
  }
  graph.prepare();
}

Engine::Engine(int sample_rate)
    : sample_rate_(sample_rate), playing_(std::make_unique<Program>(dsp_, 0)) {
  editor_.attach();
}

void Engine::edit(std::uint32_t edition) { edited_.swap(std::make_unique<Program>(dsp_, edition)); }

// Destroying a graph frees memory, so the old program goes back to the editor. The command holds a
// plain pointer, which makes it small enough to lie in the queue itself.
void Engine::take_edit() {
  if (std::unique_ptr<Program> next = edited_.swap(nullptr)) {
    Program* const old = std::exchange(playing_, std::move(next)).release();
    editor_.post([old] { delete old; });
  }
}

std::uint32_t Engine::process(std::span<float> output) {
  const auto period =
      std::chrono::nanoseconds{std::chrono::seconds{std::ssize(output)}} / sample_rate_;
  if (!audio_.is_current()) audio_.attach();
  const takt::Frame frame{dsp_, {.budget = period, .name = "audio"}};
  take_edit();
  while (!output.empty()) {
    playing_->samples = std::min(output.size(), longest_block);
    playing_->graph.launch().wait();
    std::ranges::copy(playing_->patch.back().output().first(playing_->samples), output.begin());
    output = output.subspan(playing_->samples);
  }
  return playing_->edition;
}

}  // namespace audio
