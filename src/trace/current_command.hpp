#pragma once

#include <cstdint>

#include "base/atomic.hpp"
#include "takt/detail/label.hpp"

namespace takt::detail {

/// Which task of a named thread's queues is running, for a report that is made while it is stuck.
/// One that is made while tasks come and go may mix two of them up.
class CurrentCommand {
 public:
  struct Description {
    const char* text = nullptr;  // a name; or with a line, a file; or null
    std::uint32_t line = 0;
  };

  void set(Label label) noexcept {
    const Site site = label.site();
    set({site.line() != 0 ? site.file_name() : label.name(), site.line()});
  }
  void set(Description description) noexcept {
    line_.store(description.line, relaxed);
    text_.store(description.text, release);  // pairs with `get`, for the characters
  }
  [[nodiscard]] Description get() const noexcept {
    return {text_.load(acquire), line_.load(relaxed)};
  }

 private:
  Atomic<const char*> text_{nullptr};
  Atomic<std::uint32_t> line_{0};
};

}  // namespace takt::detail
