#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace takt::detail::os {

/// The CPU quota that cgroups (v1 and v2) put on this process. It owns neither heap memory nor an
/// open file, so a static one needs no destructor and may be read while the program exits.
class CgroupQuota {
 public:
  /// Finds where the hierarchies are mounted. `root` goes in front of every path: empty for this
  /// machine, or a folder that holds `proc/self` and the mounts that it names.
  explicit CgroupQuota(const std::string& root);

  /// The tightest quota on the process's present cgroups and their parents, rounded up to whole
  /// CPUs, or nothing if there is none. A file that is missing or malformed sets no limit.
  /// Thread-safe, and allocates nothing.
  [[nodiscard]] std::optional<int> cpus() const noexcept;

 private:
  /// A terminated path, stored in place.
  class Path {
   public:
    /// Joins `parts`. The path is empty if they are longer than the kernel accepts.
    void assign(std::initializer_list<std::string_view> parts) noexcept;
    [[nodiscard]] const char* c_str() const noexcept { return text_.data(); }
    [[nodiscard]] std::string_view view() const noexcept { return text_.data(); }

   private:
    static constexpr std::size_t capacity = 4096;  // PATH_MAX
    std::array<char, capacity> text_{};
  };

  /// Where a hierarchy that can hold CPU quotas is mounted. `folder` is empty if it is not.
  struct Mount {
    bool is_v2 = false;
    /// The cgroup that appears at `folder`. In a container it is often not the hierarchy's root.
    Path top{};
    Path folder{};
  };

  [[nodiscard]] static std::optional<int> limit_of(const Mount& mount,
                                                   std::string_view cgroup) noexcept;

  Path membership_file_;
  Mount v1_{.is_v2 = false};
  Mount v2_{.is_v2 = true};
  /// The last answer, or 0 for no limit. It stands while the process can open no more files.
  mutable std::atomic<int> last_{0};
};

}  // namespace takt::detail::os
