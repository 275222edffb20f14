// Assets are read, decoded and uploaded in the background, while the frames go on.

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <string>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

/// Stands for a slow disk that holds run-length pairs.
std::string read_file(int id) {
  std::this_thread::sleep_for(1ms);
  return {static_cast<char>(id), 'a', 3, 'b'};
}

std::string decode(const std::string& runs) {
  std::string pixels;
  for (std::size_t i = 0; i < runs.size(); i += 2) {
    pixels.append(static_cast<unsigned char>(runs[i]), runs[i + 1]);
  }
  return pixels;
}

/// Gives the number of bytes that it uploaded.
std::size_t upload(const takt::NamedThread& render, const std::string& pixels) {
  return render.is_current() ? pixels.size() : 0;
}

takt::Task<std::size_t> load(takt::Scheduler& scheduler, takt::Pipe& disk,
                             takt::NamedThread& render, int id) {
  const takt::TaskOptions background{.priority = takt::Priority::background};
  const auto read = [id] {
    const takt::BlockingScope blocking;  // A standby thread fills in for this worker.
    return read_file(id);
  };
  const std::string file = co_await disk.launch(background, read);
  const auto decode_file = [&file] { return decode(file); };
  const std::string pixels = co_await scheduler.launch(background, decode_file);
  co_await takt::resume_on(render);
  co_return upload(render, pixels);
}

}  // namespace

int main() {
  takt::Scheduler scheduler;
  takt::NamedThread game{scheduler, "Game"};
  takt::NamedThread render{scheduler, "Render"};
  game.attach();
  render.start();

  takt::Pipe disk{scheduler, {.width = 2}};  // At most two reads at a time.
  std::vector<takt::Task<std::size_t>> assets;
  for (int id = 1; id <= 20; ++id) assets.push_back(load(scheduler, disk, render, id));

  const takt::Task<> level = takt::when_all(scheduler, assets);
  while (level.status() == takt::Status::pending) {
    {
      const takt::Frame frame{scheduler, {.budget = 16ms}};
      game.pump({.budget = 2ms});  // The loads began on Game, so they resume here.
    }
    std::this_thread::sleep_for(1ms);  // Stands for the wait for vsync.
  }

  std::size_t bytes = 0;
  for (const takt::Task<std::size_t>& asset : assets) bytes += asset.get();
  std::printf("uploaded %zu bytes\n", bytes);
  return bytes == 20 * 21 / 2 + 20 * 3 ? 0 : 1;
}
