#pragma once

#include <cstddef>
#include <cstdint>
#include <takt/scheduler.hpp>
#include <vector>

#include "file.hpp"

namespace crowd {

/// A game's asset pack in small: one temporary file that holds a map, as PNG tiles.
class TileArchive {
 public:
  /// A tile's place in the picture and in the file.
  struct Entry {
    int x = 0;
    int y = 0;
    long offset = 0;
    std::size_t size = 0;
  };

  /// Makes up a map, and writes it out.
  explicit TileArchive(takt::Scheduler& scheduler);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// Gives a tile's PNG. It moves the file's one position, so calls must not overlap.
  std::vector<std::uint8_t> read(const Entry& entry);

 private:
  File file_;
  std::vector<Entry> entries_;
};

}  // namespace crowd
