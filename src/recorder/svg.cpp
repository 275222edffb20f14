#include "recorder/svg.hpp"

#include <cstddef>

#include "base/utf8.hpp"
#include "recorder/output.hpp"

namespace takt::detail {
namespace {

constexpr double character_width = 6.7;  // of an 11 pixel monospace font

// XML has no way to write most control characters.
std::string xml_text(std::string_view text) {
  std::string xml;
  for (const char c : valid_utf8(text)) {
    if (c == '<' || c == '>' || c == '&' || c == '\n' || c == '\r' || c == '\t') {
      xml += "&#" + std::to_string(int{c}) + ';';
    } else {
      xml += static_cast<unsigned char>(c) < 0x20 ? ' ' : c;
    }
  }
  return xml;
}

std::string_view first_characters(std::string_view utf8, std::size_t count) {
  for (std::size_t at = 0; at < utf8.size(); ++at) {
    const bool starts_one = (static_cast<unsigned char>(utf8[at]) & 0xC0U) != 0x80;
    if (starts_one && count-- == 0) return utf8.substr(0, at);
  }
  return utf8;
}

std::string attribute(const std::string& name, double value) {
  return ' ' + name + "=\"" + decimal(value) + '"';
}

std::string tag(const std::string& name, std::string_view style) {
  return '<' + name + (style.empty() ? "" : " class=\"" + std::string{style} + '"');
}

}  // namespace

void Svg::rectangle(Box box, std::string_view style, std::string_view tip) {
  shapes_ += tag("rect", style) + attribute("x", box.x) + attribute("y", box.y) +
             attribute("width", box.width) + attribute("height", box.height) +
             (tip.empty() ? "/>\n" : "><title>" + xml_text(tip) + "</title></rect>\n");
}

void Svg::line(Point from, Point to, std::string_view style) {
  shapes_ += tag("line", style) + attribute("x1", from.x) + attribute("y1", from.y) +
             attribute("x2", to.x) + attribute("y2", to.y) + "/>\n";
}

void Svg::text(Point at, std::string_view text, double room, std::string_view style) {
  if (room < 4 * character_width) return;
  const auto count = static_cast<std::size_t>(room / character_width);
  const std::string valid = valid_utf8(text);
  const bool fits = first_characters(valid, count) == valid;
  shapes_ += tag("text", style) + attribute("x", at.x) + attribute("y", at.y) + '>' +
             (fits ? xml_text(valid) : xml_text(first_characters(valid, count - 1)) + "&#8230;") +
             "</text>\n";
}

std::string Svg::document(double width, double height, std::string_view css) const {
  const std::string size = attribute("width", width) + attribute("height", height);
  return R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="monospace" font-size="11")" +
         size + ">\n<style>" + std::string{css} + "</style>\n<rect fill=\"white\"" + size + "/>\n" +
         shapes_ + "</svg>\n";
}

}  // namespace takt::detail
