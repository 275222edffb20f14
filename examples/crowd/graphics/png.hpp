#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graphics/image.hpp"

// Each of these throws `std::runtime_error` with the reason if it fails.
namespace crowd {

std::vector<std::uint8_t> encode_png(const Image& image);
Image decode_png(std::span<const std::uint8_t> png);
void save_png(const Image& image, const std::string& path);

}  // namespace crowd
