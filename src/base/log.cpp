#include "base/log.hpp"

#include <cstdio>

#include "base/errors.hpp"

namespace takt::detail {
namespace {

void print(std::string_view text) noexcept {
  std::fprintf(stderr, "takt: %.*s\n", static_cast<int>(text.size()), text.data());
}

}  // namespace

void write_log(const Config& config, LogLevel level, std::string_view text) noexcept {
  if (config.log) {
    config.log(level, text);
  } else if (level != LogLevel::info) {
    print(text);
  }
}

TAKT_SLOW_PATH void report_error(const Config& config, const std::exception_ptr& error) noexcept {
  if (config.on_error) return config.on_error(error);
  // A program that is ending drops its events and named threads, which cancels what needs them.
  if (is_cancellation(error)) {
    return write_log(config, LogLevel::warning, "a posted task ended early: " + describe(error));
  }
  print("an exception escaped a posted task: " + describe(error));
  std::terminate();
}

}  // namespace takt::detail
