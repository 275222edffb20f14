#pragma once

// Wording that the core's console commands and the placement library's share.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "takt/detail/export.hpp"
#include "takt/thread_info.hpp"

namespace takt::detail {

inline constexpr std::string_view blanks = " \t\r\n\v\f";

/// ASCII only, so that the locale cannot change what a script means.
TAKT_API std::string lowered(std::string_view text);
TAKT_API std::string_view trimmed(std::string_view text);
/// The trimmed pieces between the separators, empty ones included.
TAKT_API std::vector<std::string_view> split(std::string_view text, char separator);
TAKT_API std::string joined(std::span<const std::string> pieces, std::string_view separator);

/// What a user typed, fit for a message: in quotes, short, and with invisible bytes spelled out.
TAKT_API std::string shown(std::string_view text);
/// "1 worker", "2 workers".
TAKT_API std::string counted(std::int64_t count, std::string_view noun);
/// " Did you mean X?" for the nearest of `names`, or nothing if none is near `typo`.
TAKT_API std::string suggestion(std::string_view typo, std::span<const std::string> names);

/// What `ListThreads` puts after a thread. Scripts that read its output look for it.
inline std::string role_tag(ThreadRole role) {
  return role == ThreadRole::worker || role == ThreadRole::standby ? "<task-worker>" : "";
}

using Row = std::vector<std::string>;
/// One row a line, with the columns lined up.
TAKT_API std::string tabulated(std::span<const Row> rows);

}  // namespace takt::detail
