#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace takt::detail {

/// `value` with three decimals, whatever the locale. Less than 0 counts as 0.
[[nodiscard]] std::string decimal(double value);
/// As in "16.667 ms".
[[nodiscard]] std::string in_milliseconds(std::chrono::nanoseconds time);

/// Says why the file could not be written, or nothing.
[[nodiscard]] std::string save_file(const std::string& path, std::string_view text);

}  // namespace takt::detail
