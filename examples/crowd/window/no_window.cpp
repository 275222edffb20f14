#include <stdexcept>

#include "window.hpp"

namespace crowd {

std::unique_ptr<Window> Window::open() {
  throw std::runtime_error("cannot open a window: the demo was built without SDL2");
}

}  // namespace crowd
