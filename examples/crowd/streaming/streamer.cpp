#include "streaming/streamer.hpp"

#include "graphics/png.hpp"

namespace crowd {

Streamer::Streamer(takt::Scheduler& scheduler, takt::NamedThread& render, Image& backdrop)
    : scheduler_(scheduler), render_(render), backdrop_(backdrop) {}

Streamer::~Streamer() {
  for (const takt::Task<>& load : loads_) load.wait();
}

void Streamer::update() {
  for (takt::Task<>& slot : loads_) {
    if (slot.status() == takt::Status::pending) continue;
    slot.get();
    slot = load(scheduler_, archive_.entries()[started_++ % archive_.entries().size()]);
  }
}

std::size_t Streamer::finish() {
  for (const takt::Task<>& load : loads_) load.get();
  return delivered_;
}

// A coroutine finds its scheduler among its parameters. It holds no thread while it is suspended.
takt::Task<> Streamer::load(takt::Scheduler& scheduler, TileArchive::Entry entry) {
  constexpr takt::Priority background = takt::Priority::background;
  const takt::Task<std::vector<std::uint8_t>> png = disk_.launch(
      {.name = "read tile", .priority = background}, [&] { return archive_.read(entry); });
  const takt::Task<Image> tile =
      scheduler.launch({.name = "decode tile", .priority = background}, takt::after(png),
                       [png] { return decode_png(png.get()); });
  co_await tile;

  co_await takt::resume_on(render_);
  backdrop_.paste(entry.x, entry.y, tile.get());
  ++delivered_;
}

}  // namespace crowd
