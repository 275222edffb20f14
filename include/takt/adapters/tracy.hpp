#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// Shows a scheduler's threads, tasks and frames in the Tracy profiler.

#include "takt/observer.hpp"

#if defined(TRACY_ENABLE)

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <new>
#include <set>
#include <string>
#include <string_view>
#include <tracy/Tracy.hpp>

namespace takt::detail {

/// Decides which names get a Tracy source location of their own, and with it a row of statistics.
/// Tracy ends a capture at its 32,768th location, which names that are made at run time can reach.
class TracyLocationQuota {
 public:
  /// The answer for a name never changes.
  bool admits(std::string_view name) noexcept {
    const std::size_t hash = std::hash<std::string_view>{}(name);
    const std::size_t mark = hash | 1;  // 0 is a free slot
    for (std::size_t step = 0; step < most_steps; ++step) {
      std::atomic<std::size_t>& slot = marks_[(hash + step) % marks_.size()];
      std::size_t found = slot.load();
      if (found == 0 && slot.compare_exchange_strong(found, mark)) return true;
      if (found == mark) return true;
    }
    return false;
  }

 private:
  // More steps fill the table further, and make each name that is refused cost more.
  static constexpr std::size_t most_steps = 16;
  // A quarter of Tracy's limit. The rest is for tasks with no name, and for the program's zones.
  std::array<std::atomic<std::size_t>, 8192> marks_{};
};

/// Tracy knows a set of frames by the address of its name, and may read that at any later time.
class TracyFrameNames {
 public:
  /// The same address for equal names, for as long as this object lasts.
  const char* lasting(std::string_view name) {
    const std::lock_guard lock{mutex_};
    if (const auto found = names_.find(name); found != names_.end()) return found->c_str();
    return names_.emplace(names_.size() < most_names ? name : "other frames").first->c_str();
  }

 private:
  // Bounds the memory, and Tracy's menu of sets, if each frame has a new name.
  static constexpr std::size_t most_names = 64;
  std::mutex mutex_;
  std::set<std::string, std::less<>> names_;
};

/// A thread's open zones. It has no destructor, since that would keep a plug-in loaded.
class TracyZoneStack {
 public:
  /// Tracy copies the strings, so they need not last. Null if the zone is too deep to be shown.
  tracy::ScopedZone* push(std::string_view name, std::string_view function, std::string_view file,
                          std::uint32_t line, std::uint32_t color) noexcept {
    if (depth_++ >= zones_.size()) return nullptr;
    return ::new (zones_[depth_ - 1].bytes.data())
        tracy::ScopedZone(line, file.data(), file.size(), function.data(), function.size(),
                          name.data(), name.size(), color, /*depth=*/0, /*is_active=*/true);
  }

  void pop() noexcept {
    if (--depth_ >= zones_.size()) return;
    std::launder(reinterpret_cast<tracy::ScopedZone*>(zones_[depth_].bytes.data()))->~ScopedZone();
  }

 private:
  struct Storage {
    alignas(tracy::ScopedZone) std::array<std::byte, sizeof(tracy::ScopedZone)> bytes;
  };
  std::array<Storage, 256> zones_{};  // more would take room in every thread of the program
  std::size_t depth_ = 0;
};

class TracyObserver final : public Observer {
 public:
  void on_thread_join(const ThreadInfo& thread) noexcept override {
    // Tracy lists the threads of one group together, and lower groups first.
    const int group = thread.role == ThreadRole::named ? 0 : 1 + static_cast<int>(thread.role);
    tracy::SetThreadNameWithHint(thread.name.c_str(), group);
  }

  // A frame is a mark and not a zone. Zones must nest, whereas frames may overlap, or end on
  // another thread.
  void on_span_begin(const Span& span) noexcept override {
    if (span.kind != SpanKind::frame) return begin_zone(span);
    FrameMarkNamed(span.name != nullptr ? frame_names_.lasting(span.name) : nullptr);
  }

  void on_span_end(const Span& span) noexcept override {
    if (span.kind != SpanKind::frame) zones().pop();
  }

 private:
  // Tracy takes less than 64 KiB for all the strings of a zone.
  static constexpr std::size_t longest_text = 1024;
  static constexpr std::uint32_t grey = 0x606060;
  static constexpr std::uint32_t default_color = 0;

  static TracyZoneStack& zones() noexcept {
    static constinit thread_local TracyZoneStack stack;
    return stack;
  }

  static std::string_view cut(const char* text) noexcept {
    return std::string_view{text != nullptr ? text : ""}.substr(0, longest_text);
  }

  static std::string_view word_for(SpanKind kind) noexcept {
    if (kind == SpanKind::wait) return "wait";
    return kind == SpanKind::loop ? "loop" : "task";
  }

  void begin_zone(const Span& span) noexcept {
    const bool is_wait = span.kind == SpanKind::wait;
    const std::uint32_t color = is_wait ? grey : default_color;
    const std::string_view kind = word_for(span.kind);

    if (span.site.line() != 0) {
      // Tracy labels a zone that has no name with its function.
      zones().push(is_wait ? kind : "", cut(span.site.function_name()), cut(span.site.file_name()),
                   span.site.line(), color);
      return;
    }

    // A wait has the name of what it waits for, and must not be mistaken for that.
    constexpr std::string_view prefix = "wait: ";
    std::array<char, prefix.size() + longest_text> buffer;
    std::string_view name = cut(span.name);
    if (is_wait && !name.empty()) {
      prefix.copy(buffer.data(), prefix.size());
      name = {buffer.data(), prefix.size() + name.copy(buffer.data() + prefix.size(), name.size())};
    }

    if (quota_.admits(name)) {
      zones().push(name, kind, "", 0, color);
    } else if (tracy::ScopedZone* const zone = zones().push("", kind, "", 0, color)) {
      zone->Name(name.data(), name.size());
    }
  }

  TracyLocationQuota quota_;
  TracyFrameNames frame_names_;
};

}  // namespace takt::detail

#endif

namespace takt {

/// The `Config::observer` that names a scheduler's threads in Tracy, makes a zone of each task,
/// loop and wait, and marks the beginning of each `Frame`. Any number of schedulers may share it.
///
/// Without `TRACY_ENABLE` it is null, and Tracy need not be installed.
[[nodiscard]] inline Observer* tracy_observer() {
#if defined(TRACY_ENABLE)
  // Never destroyed: a static scheduler may call it, and Tracy may read its names, during `exit`.
  static auto* const observer = new detail::TracyObserver;
  return observer;
#else
  return nullptr;
#endif
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
