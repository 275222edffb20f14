#pragma once

// What the loop templates need from the compiled core.

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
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

/// A function object that calls a user's body, and has the same `target_of`.
template <class F>
struct BodyAdapter : F {
  std::uintptr_t target;
};

/// Tells apart bodies of one type that run different code, so that each has its own predicted cost.
template <class F>
std::uintptr_t target_of([[maybe_unused]] const F& body) noexcept {
  if constexpr (std::is_function_v<std::remove_pointer_t<F>>) {
    return reinterpret_cast<std::uintptr_t>(body);
  } else {
    return 0;
  }
}
/// For `std::function` and its like. One that cannot name its target is known by its address.
template <template <class> class Wrapper, class Result, class... Args>
std::uintptr_t target_of(const Wrapper<Result(Args...)>& body) noexcept {
#if defined(__cpp_rtti)
  if constexpr (requires { body.target_type(), *body.template target<Result (*)(Args...)>(); }) {
    const auto* const function = body.template target<Result (*)(Args...)>();
    return function != nullptr ? detail::target_of(*function)
                               : reinterpret_cast<std::uintptr_t>(&body.target_type());
  } else
#endif
  {
    return reinterpret_cast<std::uintptr_t>(erased_address(body));
  }
}
template <class F>
std::uintptr_t target_of(const BodyAdapter<F>& body) noexcept {
  return body.target;
}

template <class F>
BodyAdapter<F> adapt(const auto& body, F adapter) {
  return {std::move(adapter), detail::target_of(body)};
}

TAKT_API void run_loop(Runtime& runtime, const LoopOptions& options, std::size_t count,
                       ChunkFn body, std::uintptr_t target);

/// `call` runs the callable that `body` has put in `storage` on one chunk.
TAKT_API Node* launch_loop(Runtime& runtime, const LoopOptions& options, Site site,
                           const NodeList& after, std::size_t count, Body body,
                           void (*call)(std::byte* storage, Chunk), std::uintptr_t target);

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
  if (options.grain != 1) options.grain = 0;  // the blocks are large enough already
  const auto each = [&](Chunk run) {
    for (std::size_t block = run.begin; block != run.end; ++block) body(block, run.slot);
  };
  // Loops of very different sizes have the same number of blocks, and must not share a prediction.
  run_loop(runtime, options, blocks.count, each,
           detail::target_of(body) ^ static_cast<std::uintptr_t>(std::bit_width(blocks.size)));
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
    for_each_block(runtime, options, blocks_,
                   detail::adapt(partial, [&](std::size_t block, std::size_t slot) {
                     values_[block].emplace(partial(blocks_.chunk(block, slot)));
                   }));
  }

  [[nodiscard]] const Blocks& blocks() const noexcept { return blocks_; }
  // NOLINTNEXTLINE(*-unchecked-optional-access): the loop filled them all, or threw
  T& operator[](std::size_t block) noexcept { return *values_[block]; }

 private:
  Blocks blocks_;
  Scratch<std::optional<T>> values_;
};

}  // namespace takt::detail
