#pragma once

// Reading arguments, for the core's console commands and the placement library's.

#include <chrono>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "takt/console.hpp"
#include "takt/detail/export.hpp"

namespace takt::detail {

/// Why some input cannot be used, as a sentence for whoever typed it.
struct Malformed {
  std::string reason;
};

/// A value that was read from text, or why it could not be.
template <class T>
class Parsed {
 public:
  Parsed(T value) : value_(std::move(value)) {}
  Parsed(Malformed error) : error_(std::move(error)) {}

  explicit operator bool() const noexcept { return value_.has_value(); }
  const T& operator*() const { return *value_; }
  const T* operator->() const { return &*value_; }
  [[nodiscard]] const Malformed& error() const noexcept { return error_; }

 private:
  std::optional<T> value_;
  Malformed error_;
};

inline ConsoleReply failure(std::string text) { return {.ok = false, .text = std::move(text)}; }

/// Whether `text` is one or more decimal digits.
TAKT_API bool is_digits(std::string_view text);
/// A decimal number from `least` to `most`. An error calls the argument `name`.
TAKT_API Parsed<int> parse_integer(std::string_view name, std::string_view text, int least,
                                   int most);
/// A span such as "50us", "0.5 ms" or "1s", up to `most`. A bare number is in microseconds.
TAKT_API Parsed<std::chrono::nanoseconds> parse_duration(std::string_view name,
                                                         std::string_view text,
                                                         std::chrono::seconds most);
/// The form that `parse_duration` reads, in the largest unit that is exact.
TAKT_API std::string duration_text(std::chrono::nanoseconds span);

/// Completes `command` from a parser, which returns a `Parsed<T>`, and an action on that `T`. So a
/// script's arguments are all checked before its first line runs.
template <std::invocable<ConsoleArguments> Parse, std::copy_constructible Act>
ConsoleCommand parsing(ConsoleCommand command, const Parse& parse, const Act& act) {
  command.check = [parse](ConsoleArguments arguments) {
    const auto parsed = parse(arguments);
    return parsed ? ConsoleReply{} : failure(parsed.error().reason);
  };
  command.run = [parse, act](ConsoleArguments arguments) -> ConsoleReply {
    const auto parsed = parse(arguments);
    return parsed ? act(*parsed) : failure(parsed.error().reason);
  };
  return command;
}

}  // namespace takt::detail
