#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

namespace takt::detail {

/// One copy of each text that it has been given. It has no lock of its own.
class NameSet {
 public:
  /// The copy, which lasts as long as the set. Throws `std::bad_alloc`.
  [[nodiscard]] const char* intern(std::string_view text) {
    const char* const known = find(text);
    return known != nullptr ? known : names_.emplace(text).first->c_str();
  }
  /// Null if it has no copy.
  [[nodiscard]] const char* find(std::string_view text) const noexcept {
    const auto found = names_.find(text);
    return found != names_.end() ? found->c_str() : nullptr;
  }

  [[nodiscard]] std::size_t size() const noexcept { return names_.size(); }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
  };

  std::unordered_set<std::string, Hash, std::equal_to<>> names_;
};

}  // namespace takt::detail
