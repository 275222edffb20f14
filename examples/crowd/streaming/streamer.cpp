#include "streaming/streamer.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "graphics/png.hpp"

namespace crowd {
namespace {

constexpr int frames_per_level = 240;
constexpr int pixels_per_frame = 4;
constexpr int columns_in_view = picture_width / tile_side + 1;
/// More hides a slower disk, and holds more tiles in memory.
constexpr int columns_ahead = 4;
static_assert(columns_in_view + columns_ahead < map_columns);

}  // namespace

Streamer::Streamer(takt::Scheduler& scheduler, takt::NamedThread& render, Image& backdrop)
    : scheduler_(scheduler), render_(render), backdrop_(backdrop) {}

Streamer::~Streamer() {
  level_.cancel();
  render_.fence().wait();  // for `draw_view`
}

void Streamer::update() {
  if (frame_++ % frames_per_level == 0) enter_next_level();
  camera_ = (camera_ + pixels_per_frame) % map_.width();
  for (int index = 0; index < map_columns; ++index) update_column(index);
  render_.post({.name = "draw map"}, [this, camera = camera_] { draw_view(camera); });
}

// Only the reads that are in flight finish, so this is quick however many loads are queued.
void Streamer::enter_next_level() {
  level_.cancel();
  level_.wait();
  columns_ = {};
  ++levels_entered_;
}

void Streamer::update_column(int index) {
  Column& column = columns_.at(static_cast<std::size_t>(index));
  const int distance = (index - camera_ / tile_side + map_columns) % map_columns;
  if (distance >= columns_in_view + columns_ahead) {  // The camera has left it behind.
    for (const takt::Task<>& tile : column.loads) tile.cancel();
    column = {};
    return;
  }
  for (int row = 0; takt::Task<> & tile : column.loads) {
    if (!column.is_wanted) tile = level_.add(load({levels_entered_ % level_count, index, row++}));
    if (tile.status() == takt::Status::failed) tile.get();
    tile.set_priority(distance < columns_in_view ? takt::Priority::normal
                                                 : takt::Priority::background);
  }
  column.is_wanted = true;
}

std::size_t Streamer::finish() {
  if (level_.wait() == takt::Status::failed) {
    for (const Column& column : columns_) takt::when_all(scheduler_, column.loads).get();
  }
  return delivered_;
}

// It holds no thread while it is suspended.
takt::Task<> Streamer::load(TileId tile) {
  constexpr takt::Priority background = takt::Priority::background;
  const auto read = [this, tile] { return files_.read(tile); };
  const std::vector<std::uint8_t> png =
      co_await disk_.launch({.name = "read tile", .priority = background}, read);
  const auto decode = [&png] { return decode_png(png); };
  const Image image =
      co_await scheduler_.launch({.name = "decode tile", .priority = background}, decode);

  co_await takt::resume_on(render_);
  map_.paste(tile.column * tile_side, tile.row * tile_side, image);
  ++delivered_;
}

// Runs on Render.
void Streamer::draw_view(int camera) {
  const auto bytes = [](int pixels) { return static_cast<std::size_t>(pixels) * Image::channels; };
  const int before_seam = std::min(picture_width, map_.width() - camera);
  for (int y = 0; y < picture_height; ++y) {
    const std::span<const std::uint8_t> row = map_.bytes().subspan(bytes(y * map_.width()));
    const auto rest =
        std::ranges::copy(row.subspan(bytes(camera), bytes(before_seam)),
                          backdrop_.bytes().subspan(bytes(y * picture_width)).begin());
    std::ranges::copy(row.first(bytes(picture_width - before_seam)), rest.out);
  }
}

}  // namespace crowd
