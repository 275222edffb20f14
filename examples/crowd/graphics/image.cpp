#include "graphics/image.hpp"

#include <algorithm>

namespace crowd {

Image::Image(int width, int height)
    : width_(width), height_(height), bytes_(offset_of(0, height)) {}

void Image::paste(int x, int y, const Image& part) {
  for (int row = 0; row < part.height_; ++row) {
    std::ranges::copy(part.bytes().subspan(part.offset_of(0, row), part.offset_of(0, 1)),
                      bytes().subspan(offset_of(x, y + row)).begin());
  }
}

}  // namespace crowd
