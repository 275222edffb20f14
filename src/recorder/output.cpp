#include "recorder/output.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <limits>
#include <system_error>

namespace takt::detail {

std::string decimal(double value) {
  constexpr int decimals = 3;
  std::array<char, std::numeric_limits<double>::max_exponent10 + decimals + 3> text;
  char* const end = std::to_chars(text.data(), text.data() + text.size(), value > 0 ? value : 0.0,
                                  std::chars_format::fixed, decimals)
                        .ptr;
  return {text.data(), end};
}

std::string in_milliseconds(std::chrono::nanoseconds time) {
  return decimal(std::chrono::duration<double, std::milli>{time}.count()) + " ms";
}

std::string save_file(const std::string& path, std::string_view text) {
  std::ofstream file{path, std::ios::binary};
  if (file.write(text.data(), static_cast<std::streamsize>(text.size()))) file.close();
  return file ? "" : "cannot write " + path + ": " + std::generic_category().message(errno);
}

}  // namespace takt::detail
