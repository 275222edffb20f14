#include "streaming/tile_archive.hpp"

#include <stb_perlin.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <system_error>
#include <takt/parallel_for.hpp>

#include "graphics/painter.hpp"
#include "graphics/png.hpp"

namespace crowd {
namespace {

/// A tile is decoded in one go, so a larger one keeps a worker from the frame for longer.
constexpr int tile_side = 80;
static_assert(picture_width % tile_side == 0 && picture_height % tile_side == 0);

/// Dark sea, and dark land in terraces.
Colour terrain_at(int x, int y) {
  constexpr float scale = 1.0F / 300;
  const float height = stb_perlin_fbm_noise3(static_cast<float>(x) * scale,
                                             static_cast<float>(y) * scale, 0.5F, 2, 0.5F, 4);
  const float terrace = std::floor(height * 8);  // The noise stays within 2 of 0.
  if (terrace < 0) return {8 + terrace / 2, 17 + terrace, 40 + terrace * 2};
  return {18 + terrace * 4, 32 + terrace * 4, 34 + terrace * 2};
}

Image draw_tile(const TileArchive::Entry& entry) {
  Image tile{tile_side, tile_side};
  for (int y = 0; y < tile_side; ++y) {
    for (int x = 0; x < tile_side; ++x) tile.blend(x, y, terrain_at(entry.x + x, entry.y + y));
  }
  return tile;
}

[[noreturn]] void cannot_write() {
  throw std::system_error(errno, std::generic_category(), "cannot write a temporary file");
}

}  // namespace

TileArchive::TileArchive(takt::Scheduler& scheduler) : file_(std::tmpfile()) {
  if (!file_) cannot_write();
  for (int y = 0; y < picture_height; y += tile_side) {
    for (int x = 0; x < picture_width; x += tile_side) entries_.push_back({.x = x, .y = y});
  }

  std::vector<std::vector<std::uint8_t>> pngs(entries_.size());
  takt::parallel_for(scheduler, {.name = "make map"}, pngs.size(),
                     [&](std::size_t i) { pngs[i] = encode_png(draw_tile(entries_[i])); });

  for (std::size_t i = 0; i < pngs.size(); ++i) {
    entries_[i].offset = std::ftell(file_.get());
    entries_[i].size = pngs[i].size();
    if (std::fwrite(pngs[i].data(), pngs[i].size(), 1, file_.get()) != 1) cannot_write();
  }
  if (std::fflush(file_.get()) != 0) cannot_write();
}

std::vector<std::uint8_t> TileArchive::read(const Entry& entry) {
  std::vector<std::uint8_t> png(entry.size);
  if (std::fseek(file_.get(), entry.offset, SEEK_SET) != 0 ||
      std::fread(png.data(), png.size(), 1, file_.get()) != 1) {
    throw std::runtime_error("cannot read a tile back from the temporary file");
  }
  return png;
}

}  // namespace crowd
