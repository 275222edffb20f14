#pragma once

// Stands in for Tracy's viewer: it connects to this process's client, and decodes what that sends.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace takt::test {

struct TracyZone {
  // Its source location.
  std::string name{};
  std::string function{};
  std::string file{};
  std::uint32_t line = 0;

  std::string own_name{};  // shown in place of the location's, if it has one
  std::string thread{};
  std::string parent{};  // the name of the zone that it lies in
};

struct TracyCapture {
  std::vector<TracyZone> zones;
  /// The set of each frame mark. The main set has no name.
  std::vector<std::string> frames;
  std::size_t frame_sets = 0;
};

/// What the client sends about `play`, none of whose zones may be open when it returns. As in a
/// real capture, names are asked for later.
TracyCapture capture_with_tracy(const std::function<void()>& play);

}  // namespace takt::test
