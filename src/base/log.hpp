#pragma once

// Where takt's messages and stray exceptions go.

#include <exception>
#include <string_view>

#include "takt/config.hpp"

namespace takt::detail {

void write_log(const Config& config, LogLevel level, std::string_view text) noexcept;

/// Gives `Config::on_error` an exception that has nowhere else to go.
void report_error(const Config& config, const std::exception_ptr& error) noexcept;

}  // namespace takt::detail
