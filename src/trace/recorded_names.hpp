#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>

#include "base/cpu.hpp"
#include "base/errors.hpp"
#include "base/name_set.hpp"
#include "sync/spin_lock.hpp"

namespace takt::detail {

/// Copies of the names and file names in one thread's ring, which outlasts the tasks and even the
/// modules that those came from.
///
/// Names that are made at run time would pile up, so the copies are kept in two *generations*. The
/// older one is dropped once the ring has come round since it was last used.
class RecordedNames {
 public:
  struct Generation {
    NameSet names;
    std::shared_ptr<Generation> newer;
  };

  /// For the ring's thread, once for each record that has a text. Null if memory has run out.
  [[nodiscard]] TAKT_FAST_PATH const char* copy_of(const char* text,
                                                   std::size_t ring_capacity) noexcept {
    ++records_;
    // The same address may hold another text by now.
    const char*& cached = cache_[reinterpret_cast<std::uintptr_t>(text) % cache_.size()];
    if (cached == nullptr || std::strcmp(cached, text) != 0) [[unlikely]] {
      cached = add(text, ring_capacity);
    }
    return cached;
  }

  /// Any thread, before it copies the ring. The result keeps every text that the copy can hold.
  [[nodiscard]] std::shared_ptr<const Generation> keep() noexcept {
    const std::lock_guard lock{lock_};
    return older_;
  }

 private:
  static constexpr std::size_t names_per_generation = 1024;  // at least

  TAKT_SLOW_PATH const char* add(const char* text, std::size_t ring_capacity) noexcept {
    const char* copy = nullptr;
    static_cast<void>(guarded([&] {
      if (newer_ == nullptr ||
          (newer_->names.size() >= names_per_generation && records_ > ring_capacity)) {
        begin_generation();
      }
      copy = newer_->names.intern(text);
    }));
    return copy;
  }

  void begin_generation() {
    const auto next = std::make_shared<Generation>();
    if (newer_ != nullptr) newer_->newer = next;
    std::shared_ptr<Generation> older = newer_ != nullptr ? newer_ : next;
    newer_ = next;
    cache_ = {};
    records_ = 0;
    const std::lock_guard lock{lock_};
    older_.swap(older);
  }

  std::array<const char*, 127> cache_{};  // into the newer generation, by the original's address
  std::size_t records_ = 0;               // since the newer generation began
  std::shared_ptr<Generation> newer_;
  SpinLock lock_;  // guards the rest
  std::shared_ptr<Generation> older_;
};

}  // namespace takt::detail
