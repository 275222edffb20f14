#pragma once

#include <cstddef>
#include <utility>

#include "takt/chunk.hpp"
#include "takt/takt.h"

namespace takt::c {

/// A C function with its data, as a C++ callable. The core destroys each callable once, whether it
/// ran or not, and that releases the data.
template <class Function>
class Callback {
 public:
  Callback(Function function, void* data, takt_fn release) noexcept
      : function_(function), data_(data), release_(release) {}
  Callback(Callback&& other) noexcept
      : function_(other.function_),
        data_(other.data_),
        release_(std::exchange(other.release_, nullptr)) {}
  Callback& operator=(Callback&&) = delete;
  ~Callback() {
    if (release_ != nullptr) release_(data_);
  }

  auto operator()(auto... arguments) const { return function_(data_, arguments...); }
  void operator()(Chunk chunk) const { function_(data_, chunk.begin, chunk.end, chunk.slot); }

 private:
  Function function_;
  void* data_;
  takt_fn release_;
};

}  // namespace takt::c
