// Assets are read, decoded and uploaded in the background, while the frames go on. One is hurried,
// and the rest are cancelled.

#include <algorithm>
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

  takt::Pipe disk{scheduler, {.width = 2, .order = takt::PipeOrder::priority}};
  takt::TaskGroup level{scheduler};
  std::vector<takt::Task<std::size_t>> assets;
  for (int id = 1; id <= 100; ++id) assets.push_back(level.add(load(scheduler, disk, render, id)));

  assets.back().set_priority(takt::Priority::high);  // The camera has turned towards it.
  while (assets.back().status() == takt::Status::pending) {
    {
      const takt::Frame frame{scheduler, {.budget = 16ms}};
      game.pump({.budget = 2ms});  // The loads began on Game, so they resume here.
    }
    std::this_thread::sleep_for(1ms);  // Stands for the wait for vsync.
  }

  level.cancel();  // The player leaves. Only the reads in flight finish.
  level.wait();

  const auto loaded = std::ranges::count(assets, takt::Status::done, &takt::Task<>::status);
  std::printf("loaded %td of %zu assets\n", loaded, assets.size());
  return assets.back().get() == 100 + 3 ? 0 : 1;
}
