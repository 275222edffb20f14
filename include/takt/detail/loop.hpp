#pragma once

// What the loop templates need from the compiled core.

#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "takt/chunk.hpp"
#include "takt/detail/core.hpp"

namespace takt::detail {

using ChunkFn = FunctionRef<void(Chunk)>;

template <class T>
concept Count = std::integral<T> && !std::same_as<T, bool>;

template <Count N>
constexpr std::size_t item_count(N count) noexcept {
  static_assert(sizeof(N) <= sizeof(std::size_t), "takt: a loop's count must fit in std::size_t");
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

TAKT_API void run_loop(Runtime& runtime, const LoopOptions& options, std::size_t count,
                       ChunkFn body);

/// `call` runs the callable that `body` has put in `storage` on one chunk.
TAKT_API Node* launch_loop(Runtime& runtime, const LoopOptions& options, Site site,
                           const NodeList& after, std::size_t count, Body body,
                           void (*call)(std::byte* storage, Chunk));

/// Gives a chunk body the shape of a task body, for `BodyOf` to construct and destroy.
template <class Fn>
struct StoredChunkFn {
  Fn fn;

  void operator()() const noexcept {}
  static void call(std::byte* storage, Chunk chunk) { stored<StoredChunkFn>(storage).fn(chunk); }
};

/// `count` items cut into equal blocks, but for the last, whatever the worker count.
struct Blocks {
  std::size_t items;
  std::size_t size;
  std::size_t count;

  [[nodiscard]] Chunk chunk(std::size_t block, std::size_t slot) const noexcept {
    return {block * size, block + 1 == count ? items : (block + 1) * size, slot};
  }
};

TAKT_API Blocks cut_into_blocks(std::size_t count, std::size_t grain) noexcept;

/// Calls `body(block, slot)` for every block, in parallel.
template <class F>
void for_each_block(Runtime& runtime, LoopOptions options, const Blocks& blocks, F body) {
  options.grain = 1;
  run_loop(runtime, options, blocks.count, [&](Chunk run) {
    for (std::size_t block = run.begin; block != run.end; ++block) body(block, run.slot);
  });
}

TAKT_API std::byte* allocate_scratch(Runtime& runtime, std::size_t size, std::size_t alignment);
TAKT_API void free_scratch(Runtime& runtime, std::byte* block) noexcept;

/// A temporary array in the scheduler's memory.
template <class T>
  requires std::is_nothrow_default_constructible_v<T>
class Scratch {
 public:
  Scratch(Runtime& runtime, std::size_t count)
      : runtime_(runtime),
        count_(count),
        block_(allocate_scratch(runtime, count * sizeof(T), alignof(T))) {
    for (std::size_t i = 0; i < count_; ++i) ::new (static_cast<void*>(block_ + i * sizeof(T))) T;
  }
  ~Scratch() {
    for (std::size_t i = 0; i < count_; ++i) (*this)[i].~T();
    free_scratch(runtime_, block_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  T& operator[](std::size_t index) noexcept { return stored<T>(block_ + index * sizeof(T)); }

 private:
  Runtime& runtime_;
  std::size_t count_;
  std::byte* block_;
};

/// The value of `partial` for each block of a loop.
template <class T>
class BlockValues {
 public:
  template <class Partial>
  BlockValues(Runtime& runtime, const LoopOptions& options, std::size_t count, Partial& partial)
      : blocks_(cut_into_blocks(count, options.grain)), values_(runtime, blocks_.count) {
    for_each_block(runtime, options, blocks_, [&](std::size_t block, std::size_t slot) {
      values_[block].emplace(partial(blocks_.chunk(block, slot)));
    });
  }

  [[nodiscard]] const Blocks& blocks() const noexcept { return blocks_; }
  // NOLINTNEXTLINE(*-unchecked-optional-access): the loop filled them all, or threw
  T& operator[](std::size_t block) noexcept { return *values_[block]; }

 private:
  Blocks blocks_;
  Scratch<std::optional<T>> values_;
};

}  // namespace takt::detail
