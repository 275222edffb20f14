#pragma once

#include <cstddef>
#include <string_view>

namespace takt::detail::os {

/// The longest start of `name` that has at most `bytes` bytes and splits no UTF-8 character.
[[nodiscard]] constexpr std::string_view cut_name(std::string_view name,
                                                  std::size_t bytes) noexcept {
  if (name.size() <= bytes) return name;
  const auto continues_a_character = [](char c) {
    return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
  };
  while (bytes > 0 && continues_a_character(name[bytes])) --bytes;
  return name.substr(0, bytes);
}

}  // namespace takt::detail::os
