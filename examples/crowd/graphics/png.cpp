#include "graphics/png.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "file.hpp"

namespace crowd {

std::vector<std::uint8_t> encode_png(const Image& image) {
  std::vector<std::uint8_t> png;
  const auto append = [](void* context, void* data, int size) {
    auto& out = *static_cast<std::vector<std::uint8_t>*>(context);
    const auto* first = static_cast<const std::uint8_t*>(data);
    out.insert(out.end(), first, first + size);
  };
  if (stbi_write_png_to_func(append, &png, image.width(), image.height(), Image::channels,
                             image.bytes().data(), 0) == 0) {
    throw std::runtime_error("no memory to encode a PNG");
  }
  return png;
}

Image decode_png(std::span<const std::uint8_t> png) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels{
      stbi_load_from_memory(png.data(), static_cast<int>(png.size()), &width, &height, nullptr,
                            Image::channels),
      stbi_image_free};
  if (!pixels) throw std::runtime_error(std::string("bad PNG: ") + stbi_failure_reason());
  Image image{width, height};
  std::copy_n(pixels.get(), image.bytes().size(), image.bytes().begin());
  return image;
}

void save_png(const Image& image, const std::string& path) {
  const std::vector<std::uint8_t> png = encode_png(image);
  const File file{std::fopen(path.c_str(), "wb")};
  if (!file || std::fwrite(png.data(), png.size(), 1, file.get()) != 1 ||
      std::fflush(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

}  // namespace crowd
