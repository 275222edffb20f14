// The formats are those of cgroups(7), proc(5) and the kernel's "CFS Bandwidth Control".

#include "os/cgroup.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <limits>
#include <span>
#include <sstream>
#include <vector>

namespace takt::detail::os {
namespace {

/// Room for /proc/self/cgroup, which under v1 has a line for each of a dozen hierarchies.
using MembershipBuffer = std::array<char, 8192>;
/// Room for two 64-bit numbers.
using NumberBuffer = std::array<char, 64>;

/// As much of a file as fits in `buffer`. Nothing if it cannot be opened.
std::optional<std::string_view> read_file(const char* path, std::span<char> buffer) noexcept {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  // The kernel composes each of these files as a whole, so one read gets all of it.
  const ssize_t size = read(file, buffer.data(), buffer.size());
  close(file);
  return std::string_view{buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

/// Removes the first field of `text`, with the separator that ends it, and returns the field.
std::string_view take_field(std::string_view& text, std::string_view separators) noexcept {
  const std::string_view field = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

/// Takes the first word of `text` as a number, which is 0 for anything else, such as "max".
std::int64_t take_number(std::string_view& text) noexcept {
  const std::string_view word = take_field(text, " \n");
  std::int64_t number = 0;
  const char* const end = std::to_address(word.end());
  return std::from_chars(std::to_address(word.begin()), end, number).ptr == end ? number : 0;
}

bool lists_cpu(std::string_view controllers) noexcept {
  while (!controllers.empty()) {
    if (take_field(controllers, ",") == "cpu") return true;
  }
  return false;
}

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream text{line};
  return {std::istream_iterator<std::string>{text}, {}};
}

/// mountinfo writes a space, tab, newline or backslash in a path as `\` and three octal digits.
std::string unescape(std::string path) {
  constexpr std::size_t digits = 3;
  for (std::size_t at = 0; at + digits < path.size(); ++at) {
    if (path[at] != '\\') continue;
    unsigned char code = 0;
    std::from_chars(&path[at + 1], &path[at + 1 + digits], code, 8);
    path.replace(at, 1 + digits, 1, static_cast<char>(code));
  }
  return path;
}

/// The process's cgroup as a path below `top`, which is empty for `top` itself. Nothing if it is
/// not below `top`. `membership` is the text of /proc/self/cgroup.
std::optional<std::string_view> own_cgroup(std::string_view membership, bool is_v2,
                                           std::string_view top) noexcept {
  while (!membership.empty()) {
    std::string_view path = take_field(membership, "\n");  // id:controllers:path
    take_field(path, ":");
    const std::string_view controllers = take_field(path, ":");
    if (is_v2 ? !controllers.empty() : !lists_cpu(controllers)) continue;
    if (!path.starts_with(top)) break;
    path.remove_prefix(top.size());
    if (path.empty() || path == "/") return "";
    // A cgroup outside the process's cgroup namespace is shown as "/../name".
    if (!path.starts_with('/') || path == "/.." || path.starts_with("/../")) break;
    return path;
  }
  return std::nullopt;
}

}  // namespace

void CgroupQuota::Path::assign(std::initializer_list<std::string_view> parts) noexcept {
  std::size_t size = 0;
  for (const std::string_view part : parts) {
    if (part.size() >= capacity - size) {
      size = 0;
      break;
    }
    size += part.copy(&text_[size], part.size());
  }
  text_[size] = '\0';
}

CgroupQuota::CgroupQuota(const std::string& root) {
  membership_file_.assign({root, "/proc/self/cgroup"});
  MembershipBuffer buffer;
  const std::string_view membership = read_file(membership_file_.c_str(), buffer).value_or("");
  std::ifstream file{root + "/proc/self/mountinfo"};
  for (std::string line; std::getline(file, line);) {
    // id parent device top folder options [optional fields...] - type source controllers
    const std::vector<std::string> fields = words_of(line);
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type != "cgroup2" && (type != "cgroup" || !lists_cpu(fields.back()))) continue;
    Mount& mount = type == "cgroup2" ? v2_ : v1_;
    const std::string top = fields[3] == "/" ? "" : unescape(fields[3]);
    if (!own_cgroup(membership, mount.is_v2, top)) continue;
    // Of several mounts of one hierarchy, keep the first that shows the most ancestors.
    if (!mount.folder.view().empty() && mount.top.view().size() <= top.size()) continue;
    mount.top.assign({top});
    mount.folder.assign({root, unescape(fields[4])});
  }
}

std::optional<int> CgroupQuota::cpus() const noexcept {
  MembershipBuffer buffer;
  const std::optional<std::string_view> membership = read_file(membership_file_.c_str(), buffer);
  int tightest = membership ? 0 : last_.load();
  for (const Mount* const mount : {&v1_, &v2_}) {
    if (!membership || mount->folder.view().empty()) continue;
    std::optional<std::string_view> cgroup =
        own_cgroup(*membership, mount->is_v2, mount->top.view());
    while (cgroup) {
      const std::optional<int> limit = limit_of(*mount, *cgroup);
      if (limit && (tightest == 0 || *limit < tightest)) tightest = *limit;
      if (cgroup->empty()) break;
      cgroup = cgroup->substr(0, cgroup->rfind('/'));
    }
  }
  last_.store(tightest);
  return tightest == 0 ? std::nullopt : std::optional{tightest};
}

std::optional<int> CgroupQuota::limit_of(const Mount& mount, std::string_view cgroup) noexcept {
  Path path;
  NumberBuffer buffer;
  const auto text_of = [&](std::string_view file) {
    path.assign({mount.folder.view(), cgroup, file});
    return read_file(path.c_str(), buffer).value_or("");
  };
  std::string_view text = text_of(mount.is_v2 ? "/cpu.max" : "/cpu.cfs_quota_us");
  const std::int64_t quota = take_number(text);
  if (quota <= 0) return std::nullopt;
  if (!mount.is_v2) text = text_of("/cpu.cfs_period_us");
  const std::int64_t period = take_number(text);
  if (period <= 0) return std::nullopt;
  const std::int64_t cpus = ((quota - 1) / period) + 1;
  return static_cast<int>(std::min<std::int64_t>(cpus, std::numeric_limits<int>::max()));
}

}  // namespace takt::detail::os
