#pragma once

#include <string>
#include <string_view>

namespace takt::detail {

/// `text` with U+FFFD in place of each byte that is no part of a well-formed UTF-8 character. Names
/// are arbitrary bytes, and a reader of JSON, XML or DOT may refuse a whole file for one such byte.
[[nodiscard]] std::string valid_utf8(std::string_view text);

}  // namespace takt::detail
