#include "named/chunk_reserve.hpp"

#include "base/errors.hpp"
#include "queue/command.hpp"

namespace takt::detail {

ChunkReserve::~ChunkReserve() {
  for (Atomic<std::byte*>& place : chunks_) {
    if (std::byte* const chunk = place.load(seq_cst)) Heap::free(nullptr, chunk);
  }
}

std::byte* ChunkReserve::take() noexcept {
  for (Atomic<std::byte*>& place : chunks_) {
    if (std::byte* const chunk = place.exchange(nullptr, seq_cst)) {
      is_full_.store(false, seq_cst);
      return chunk;
    }
  }
  return nullptr;
}

void ChunkReserve::give_back(std::byte* chunk) noexcept {
  for (Atomic<std::byte*>& place : chunks_) {
    if (std::byte* none = nullptr; place.compare_exchange_strong(none, chunk, seq_cst)) return;
  }
  Heap::free(nullptr, chunk);
}

// The flag is set first, so a chunk that is taken meanwhile clears it again.
void ChunkReserve::refill(Heap& heap) {
  if (is_full_.exchange(true, seq_cst)) return;
  OnExit undo{[this] { is_full_.store(false, seq_cst); }};
  for (Atomic<std::byte*>& place : chunks_) {
    if (place.load(seq_cst) != nullptr) continue;
    std::byte* const chunk = heap.allocate(CommandList::chunk_bytes, CommandList::chunk_bytes);
    chunk[0] = {};  // its page is mapped now, and not in the callback
    if (std::byte* const other = place.exchange(chunk, seq_cst)) heap.free(other);
  }
  undo.dismiss();
}

}  // namespace takt::detail
