// A crowd that flocks, run as a game would run it. Start reading at game.cpp for the threads, and
// at simulation/simulation.cpp for the tasks of a frame.

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <takt/takt.hpp>
#include <variant>

#include "controls.hpp"
#include "frame_times.hpp"
#include "game.hpp"
#include "graphics/png.hpp"
#include "options.hpp"
#include "streaming/streamer.hpp"
#include "window/window.hpp"

namespace crowd {
namespace {

void save_trace(const takt::Recorder& recorder, const std::string& path) {
  suffix_of(path) == ".svg" ? recorder.write_svg(path) : recorder.write_trace(path);
}

int run(const Options& options) {
  const std::unique_ptr<Window> window = options.window ? Window::open() : nullptr;
  takt::Config config;
  if (options.workers) config.workers = *options.workers;
  if (window) config.observer = &window->observer();
  takt::Scheduler scheduler{config};
  std::optional<takt::Recorder> recorder;
  if (options.trace) recorder.emplace(scheduler);
  takt::NamedThreadOptions game_options;
  if (window) game_options.on_wake = [&] { window->wake(); };
  takt::NamedThread game_thread{scheduler, "Game", game_options};
  game_thread.attach();

  std::printf("entities: %zu  workers: %d\n", options.entities, scheduler.workers());
  std::fflush(stdout);
  Game game{scheduler, options.entities};
  std::optional<Streamer> streamer;
  if (options.stream) streamer.emplace(scheduler, game.render(), game.backdrop());
  const Controls controls{scheduler, game_thread, options};

  FrameTimes times{options.frames};
  const auto frame = [&] {
    const auto start = FrameTimes::Clock::now();
    if (streamer) streamer->update();
    game.run_frame();
    times.record(start);
    return game.world().frame != options.frames && !controls.quit_requested();
  };
  if (window) {
    window->run(scheduler, game_thread, game.screen(), frame);
  } else {
    // The pump runs what other threads have sent to Game, such as a typed command.
    while (frame()) game_thread.pump();
  }
  game.flush();

  times.print_percentiles();
  if (streamer) {
    std::printf("tiles streamed: %zu  levels: %d\n", streamer->finish(),
                streamer->levels_entered());
  }
  std::printf("checksum: %016" PRIx64 "\n", checksum(game.world()));
  std::fflush(stdout);
  if (options.image) {
    game.screen().read([&](const Image& picture) { save_png(picture, *options.image); });
  }
  if (recorder && options.trace) save_trace(*recorder, *options.trace);
  if (!controls.start_up_succeeded()) {
    throw std::runtime_error("a command from --script or --exec failed; see above");
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace crowd

int main(int argc, char** argv) try {
  const std::variant<crowd::Options, int> parsed = crowd::parse_options(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  return crowd::run(std::get<crowd::Options>(parsed));
} catch (const std::exception& error) {
  std::fprintf(stderr, "demo: %s\n", error.what());
  return EXIT_FAILURE;
}
