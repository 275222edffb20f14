#pragma once

#include <concepts>
#include <mutex>

#include "graphics/image.hpp"
#include "graphics/painter.hpp"

namespace crowd {

/// Stands where a graphics driver would: it holds the picture that was last presented.
class Screen {
 public:
  void present(const Image& picture) {
    const std::scoped_lock lock{mutex_};
    picture_ = picture;
  }

  /// Calls `reader` with the picture, from any thread.
  void read(std::invocable<const Image&> auto reader) const {
    const std::scoped_lock lock{mutex_};
    reader(picture_);
  }

 private:
  mutable std::mutex mutex_;
  Image picture_{picture_width, picture_height};
};

}  // namespace crowd
