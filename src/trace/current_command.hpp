#pragma once

#include <cstdint>
#include <string_view>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/short_name.hpp"
#include "takt/detail/label.hpp"

namespace takt::detail {

/// Which task of a named thread's queues is running, for a report that is made while it is stuck.
/// One that is made while tasks come and go may mix two of them up, so all of it is relaxed. It
/// holds a copy of the text, as the task may end while the report is reading.
class CurrentCommand {
 public:
  struct Description {
    ShortName text;  // a name; or with a line, a file; or empty
    std::uint32_t line = 0;
  };

  TAKT_FAST_PATH void set(Label label) noexcept {
    const Site site = label.site();
    if (site.line() == 0) return set_name(label.name());
    if (site.file_name() != last_file_) set_file(site.file_name());
    line_.store(site.line(), relaxed);
  }
  void set(const Description& description) noexcept {
    last_file_ = nullptr;
    text_.store(description.text, relaxed);
    line_.store(description.line, relaxed);
  }
  [[nodiscard]] Description get() const noexcept {
    return {text_.load(relaxed), line_.load(relaxed)};
  }

 private:
  TAKT_SLOW_PATH void set_name(const char* name) noexcept {
    set({name != nullptr ? ShortName{name} : ShortName{}, 0});
  }
  TAKT_SLOW_PATH void set_file(const char* path) noexcept {
    const std::string_view text = path;
    text_.store(ShortName{text.substr(text.find_last_of("/\\") + 1)}, relaxed);
    last_file_ = path;
  }

  AtomicName text_;
  Atomic<std::uint32_t> line_{0};
  const char* last_file_ = nullptr;  // what `text_` was copied from; only compared
};

}  // namespace takt::detail
