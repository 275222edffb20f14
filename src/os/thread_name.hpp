#pragma once

#include <array>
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

/// `cut_name` as a C string.
template <std::size_t Bytes>
[[nodiscard]] std::array<char, Bytes + 1> terminated_name(std::string_view name) noexcept {
  std::array<char, Bytes + 1> terminated{};
  cut_name(name, Bytes).copy(terminated.data(), Bytes);
  return terminated;
}

}  // namespace takt::detail::os
