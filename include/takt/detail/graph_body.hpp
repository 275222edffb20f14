#pragma once

// How a graph keeps callables, which unlike a task's are called many times.

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "takt/chunk.hpp"
#include "takt/detail/body.hpp"
#include "takt/detail/loop.hpp"

namespace takt::detail {

class GraphState;

struct GraphBody {
  Body body;
  void (*call)(std::byte* storage);
};

template <class Fn>
void call_stored(std::byte* storage) {
  static_cast<void>(stored<Fn>(storage)());
}

template <class F>
GraphBody graph_body(F&& fn) noexcept {
  return {body_of<void>(std::forward<F>(fn)), &call_stored<std::decay_t<F>>};
}

/// Takes the fields of a `Chunk` one by one, which keeps them in registers.
using CallItems = void (*)(std::byte* storage, std::size_t begin, std::size_t end,
                           std::size_t slot);

struct GraphLoop {
  Body body;
  std::size_t (*items)(std::byte* storage);
  CallItems call;
  bool has_fixed_count;
};

template <class N>
concept CountSource = Count<N> || requires(N& source) {
  { source() } -> Count;
};

template <class N, class Fn>
struct StoredLoop {
  N count;
  Fn fn;

  void operator()() const noexcept {}
  static void call(std::byte* storage, std::size_t begin, std::size_t end, std::size_t slot) {
    stored<StoredLoop>(storage).fn(Chunk{begin, end, slot});
  }
  static std::size_t items(std::byte* storage) {
    if constexpr (Count<N>) {
      return item_count(stored<StoredLoop>(storage).count);
    } else {
      return item_count(stored<StoredLoop>(storage).count());
    }
  }
};

}  // namespace takt::detail
