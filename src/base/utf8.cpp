#include "base/utf8.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace takt::detail {
namespace {

/// The length of the character that `text` starts with, or 0 if that is malformed.
std::size_t length_of_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;

  char32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::countl_one(byte) != 1) return 0;
    code = (code << 6U) | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  const bool is_banned_in_xml = code == 0xFFFE || code == 0xFFFF;
  const bool is_valid =
      code >= least_of_length[length] && code <= 0x10FFFF && !is_surrogate && !is_banned_in_xml;
  return is_valid ? length : 0;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  constexpr std::string_view replacement = "\xEF\xBF\xBD";
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = length_of_character(text);
    valid += length == 0 ? replacement : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

}  // namespace takt::detail
