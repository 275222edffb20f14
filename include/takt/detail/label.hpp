#pragma once

#include <source_location>

#include "takt/options.hpp"

namespace takt::detail {

/// Where in the user's source a call was made. Leave such a parameter to its default.
using Site = std::source_location;

/// How the core knows a task: by its name, or else by where it was launched. It fits two registers
/// where a `Site` is one pointer. In Microsoft's library a `Site` is three words.
struct Label {
  union Identity {
    const char* name = nullptr;
    Site site;
  };

  Label() = default;
  explicit Label(const char* name, Priority urgency = Priority::normal) noexcept
      : identity{.name = name}, priority(urgency) {}
  Label(TaskOptions options, Site site) noexcept
      : Label(options.name != nullptr ? Identity{.name = options.name} : Identity{.site = site},
              options.name == nullptr, options.priority) {}
  Label(Identity known_as, bool by_site, Priority urgency) noexcept
      : identity(known_as), has_site(by_site), priority(urgency) {}

  /// Null if it has none.
  [[nodiscard]] const char* name() const noexcept { return has_site ? nullptr : identity.name; }
  /// Its line is 0 if it is not known.
  [[nodiscard]] Site site() const noexcept { return has_site ? identity.site : Site{}; }
  [[nodiscard]] Label at(Priority urgency) const noexcept { return {identity, has_site, urgency}; }

  Identity identity{};
  bool has_site = false;
  Priority priority = Priority::normal;
};

}  // namespace takt::detail
