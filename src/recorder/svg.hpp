#pragma once

#include <string>
#include <string_view>

namespace takt::detail {

/// Writes the few shapes that a timeline needs. `style` is a class of the style sheet.
class Svg {
 public:
  struct Point {
    double x;
    double y;
  };
  struct Box {
    double x;
    double y;
    double width;
    double height;
  };

  /// A viewer shows `tip` under the pointer.
  void rectangle(Box box, std::string_view style, std::string_view tip = {});
  void line(Point from, Point to, std::string_view style);
  /// Cuts `text` to about `room` pixels, and leaves it out if too little would remain.
  void text(Point at, std::string_view text, double room, std::string_view style = {});

  [[nodiscard]] std::string document(double width, double height, std::string_view css) const;

 private:
  std::string shapes_;
};

}  // namespace takt::detail
