#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/atomic.hpp"
#include "os/thread_name.hpp"

namespace takt::detail {

/// The start of a name, copied without allocating. It outlasts the user's own text.
class ShortName {
 public:
  static constexpr std::size_t most_bytes = 63;

  ShortName() = default;
  explicit ShortName(std::string_view name) noexcept {
    os::cut_name(name, most_bytes).copy(reinterpret_cast<char*>(words_.data()), most_bytes);
  }

  [[nodiscard]] const char* c_str() const noexcept {
    return reinterpret_cast<const char*>(words_.data());
  }
  [[nodiscard]] bool empty() const noexcept { return words_.front() == 0; }

  friend bool operator==(const ShortName&, const ShortName&) = default;

 private:
  friend class AtomicName;
  static constexpr std::size_t word_count = (most_bytes + 1) / sizeof(std::uint64_t);

  std::array<std::uint64_t, word_count> words_{};  // the last byte is always 0
};

/// A `ShortName` that one thread writes while others read it. A reader may get a mix of two names.
class AtomicName {
 public:
  // Both stop at the first word that is all zeros.

  void store(const ShortName& name, decltype(relaxed) order) noexcept {
    for (std::size_t at = 0; at < words_.size(); ++at) {
      words_[at].store(name.words_[at], order);
      if (name.words_[at] == 0) break;
    }
  }
  [[nodiscard]] ShortName load(decltype(relaxed) order) const noexcept {
    ShortName name;
    for (std::size_t at = 0; at < words_.size(); ++at) {
      name.words_[at] = words_[at].load(order);
      if (name.words_[at] == 0) break;
    }
    return name;
  }

 private:
  std::array<Atomic<std::uint64_t>, ShortName::word_count> words_{};
};

}  // namespace takt::detail
