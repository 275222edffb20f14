#pragma once

#include <array>
#include <cstddef>

#include "base/atomic.hpp"
#include "base/tuning.hpp"
#include "memory/heap.hpp"

namespace takt::detail {

/// Chunks for the named threads' queues, which a real-time thread takes without a lock as it posts.
/// That thread may belong to another scheduler, and so have no heap here. Servers refill it.
class ChunkReserve {
 public:
  ChunkReserve() = default;
  ~ChunkReserve();
  ChunkReserve(const ChunkReserve&) = delete;
  ChunkReserve& operator=(const ChunkReserve&) = delete;

  /// Null if there is none left.
  [[nodiscard]] std::byte* take() noexcept;
  /// For a chunk that was not needed after all.
  void give_back(std::byte* chunk) noexcept;

  [[nodiscard]] bool is_full() const noexcept { return is_full_.load(seq_cst); }
  /// `heap` is the caller's. Throws what the memory resource throws.
  void refill(Heap& heap);

 private:
  Atomic<bool> is_full_{false};
  std::array<Atomic<std::byte*>, tuning::chunks_reserved> chunks_{};
};

}  // namespace takt::detail
