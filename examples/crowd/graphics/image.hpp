#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace crowd {

/// Red, green and blue, each from 0 to 255.
struct Colour {
  float red = 0;
  float green = 0;
  float blue = 0;
};

/// Rows of pixels from the top down, with a byte each for red, green and blue.
class Image {
 public:
  static constexpr int channels = 3;

  /// A black image.
  Image(int width, int height);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] std::span<std::uint8_t> bytes() { return bytes_; }
  [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }

  /// Mixes `colour` into the pixel at (x, y), which must lie inside.
  void blend(int x, int y, Colour colour, float opacity = 1) {
    const auto mix = [opacity](std::uint8_t& channel, float value) {
      const auto old = static_cast<float>(channel);
      channel = static_cast<std::uint8_t>(old + (value - old) * opacity);
    };
    const std::span<std::uint8_t> pixel = bytes().subspan(offset_of(x, y));
    mix(pixel[0], colour.red);
    mix(pixel[1], colour.green);
    mix(pixel[2], colour.blue);
  }

  /// Copies in `part`, which must fit, with its top left corner at (x, y).
  void paste(int x, int y, const Image& part);

 private:
  [[nodiscard]] std::size_t offset_of(int x, int y) const {
    return static_cast<std::size_t>(y * width_ + x) * channels;  // NOLINT(*-widening-cast)
  }

  int width_;
  int height_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace crowd
