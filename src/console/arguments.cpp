#include "takt/detail/console_arguments.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <system_error>

#include "takt/detail/console_text.hpp"

namespace takt::detail {
namespace {

struct Unit {
  std::string_view suffix;
  std::int64_t nanoseconds;
};

constexpr std::array<Unit, 4> units{
    {{"s", 1'000'000'000}, {"ms", 1'000'000}, {"us", 1'000}, {"ns", 1}}};

// None if it does not fit.
std::optional<std::int64_t> value_of(std::string_view digits) {
  std::int64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return result.ec == std::errc{} ? std::optional{value} : std::nullopt;
}

}  // namespace

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Parsed<int> parse_integer(std::string_view name, std::string_view text, int least, int most) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  if (const auto size = is_digits(digits) ? value_of(digits) : std::nullopt) {
    const std::int64_t value = negative ? -*size : *size;
    if (value >= least && value <= most) return static_cast<int>(value);
  }
  return Malformed{std::string{name} + " must be a whole number from " + std::to_string(least) +
                   " to " + std::to_string(most) + ", not " + shown(text) + '.'};
}

Parsed<std::chrono::nanoseconds> parse_duration(std::string_view name, std::string_view text,
                                                std::chrono::seconds most) {
  const Malformed error{std::string{name} + " must be a time from 0 to " + duration_text(most) +
                        ", such as 50us or 1.5ms, not " + shown(text) + '.'};
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string suffix = lowered(trimmed(text.substr(number.size())));
  const auto unit =  // NOLINT(readability-qualified-auto): not a pointer in every library
      std::ranges::find(units, suffix.empty() ? "us" : std::string_view{suffix}, &Unit::suffix);

  const std::size_t point = std::min(number.find('.'), number.size());
  const std::string whole{number.substr(0, point)};
  const std::string fraction{number.substr(std::min(point + 1, number.size()))};
  if (unit == units.end() || !is_digits(whole + fraction)) return error;

  const std::optional<std::int64_t> count = value_of('0' + whole);
  const std::int64_t limit = std::chrono::nanoseconds{most}.count();
  if (!count || *count > limit / unit->nanoseconds) return error;
  std::int64_t total = *count * unit->nanoseconds;
  std::int64_t place = unit->nanoseconds;
  for (const char digit : fraction) {
    place /= 10;
    total += (digit - '0') * place;
  }
  if (total > limit) return error;
  return std::chrono::nanoseconds{total};
}

std::string duration_text(std::chrono::nanoseconds span) {
  const Unit& unit = *std::ranges::find_if(
      units, [&](const Unit& candidate) { return span.count() % candidate.nanoseconds == 0; });
  return std::to_string(span.count() / unit.nanoseconds) + std::string{unit.suffix};
}

}  // namespace takt::detail
