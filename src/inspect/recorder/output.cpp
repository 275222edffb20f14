#include "inspect/recorder/output.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace takt::detail {

std::string decimal(std::int64_t thousandths) {
  const std::int64_t value = std::max<std::int64_t>(thousandths, 0);
  return std::to_string(value / 1000) + '.' + std::to_string(1000 + value % 1000).substr(1);
}

std::string in_milliseconds(std::chrono::nanoseconds time) {
  return decimal(std::chrono::round<std::chrono::microseconds>(time).count()) + " ms";
}

std::string save_file(const std::string& path, std::string_view text) {
  std::ofstream file{path, std::ios::binary};
  if (file.write(text.data(), static_cast<std::streamsize>(text.size()))) file.close();
  return file ? "" : "cannot write " + path + ": " + std::generic_category().message(errno);
}

}  // namespace takt::detail
