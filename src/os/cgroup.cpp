// The formats are those of cgroups(7), proc(5) and the kernel's "CFS Bandwidth Control".

#include "os/cgroup.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <limits>
#include <sstream>
#include <vector>

namespace takt::detail::os {
namespace {

enum class Version : std::uint8_t { v1, v2 };

/// A cgroup hierarchy that can hold CPU quotas, and where it is mounted.
struct Mount {
  Version version;
  /// The cgroup that appears at `folder`. In a container it is often not the hierarchy's root.
  std::string top;
  std::string folder;
};

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream text{line};
  return {std::istream_iterator<std::string>{text}, {}};
}

bool lists_cpu(const std::string& controllers) {
  return ("," + controllers + ",").find(",cpu,") != std::string::npos;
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

std::vector<Mount> cpu_mounts(const std::string& root) {
  std::vector<Mount> mounts;
  std::ifstream file{root + "/proc/self/mountinfo"};
  for (std::string line; std::getline(file, line);) {
    // id parent device top folder options [optional fields...] - type source controllers
    const std::vector<std::string> fields = words_of(line);
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type == "cgroup2" || (type == "cgroup" && lists_cpu(fields.back()))) {
      mounts.push_back({.version = type == "cgroup2" ? Version::v2 : Version::v1,
                        .top = fields[3] == "/" ? "" : unescape(fields[3]),
                        .folder = root + unescape(fields[4])});
    }
  }
  return mounts;
}

/// This process's cgroup, as a path below `mount.folder`; nothing if the mount does not show it.
std::optional<std::string> own_cgroup(const std::string& root, const Mount& mount) {
  std::ifstream file{root + "/proc/self/cgroup"};
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (mount.version == Version::v2 ? !controllers.empty() : !lists_cpu(controllers)) continue;
    path += '/';
    // A cgroup outside the process's cgroup namespace is shown as "/../name".
    if (!path.starts_with(mount.top + '/') || path.starts_with("/../")) break;
    return path.substr(mount.top.size());
  }
  return std::nullopt;
}

/// The next word as a number, or 0 if it is anything else, such as "max".
std::int64_t read_number(std::istream& file) {
  std::string word;
  file >> word;
  std::int64_t number = 0;
  const char* const end = word.data() + word.size();
  return std::from_chars(word.data(), end, number).ptr == end ? number : 0;
}

std::optional<int> limit_in(const std::string& folder, Version version) {
  std::ifstream file{folder + (version == Version::v2 ? "/cpu.max" : "/cpu.cfs_quota_us")};
  const std::int64_t quota = read_number(file);
  if (version == Version::v1) file = std::ifstream{folder + "/cpu.cfs_period_us"};
  const std::int64_t period = read_number(file);
  if (quota <= 0 || period <= 0) return std::nullopt;
  const std::int64_t cpus = ((quota - 1) / period) + 1;
  return static_cast<int>(std::min<std::int64_t>(cpus, std::numeric_limits<int>::max()));
}

}  // namespace

std::optional<int> cgroup_cpu_limit(const std::string& root) {
  std::optional<int> tightest;
  for (const Mount& mount : cpu_mounts(root)) {
    const std::string path = own_cgroup(root, mount).value_or("");
    // Each slash ends the path of one ancestor, and the last that of the cgroup itself.
    for (std::size_t end = 0; end < path.size(); ++end) {
      if (path[end] != '/') continue;
      const std::optional<int> limit = limit_in(mount.folder + path.substr(0, end), mount.version);
      if (limit && (!tightest || *limit < *tightest)) tightest = limit;
    }
  }
  return tightest;
}

}  // namespace takt::detail::os
