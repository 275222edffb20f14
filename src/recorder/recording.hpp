#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/name_set.hpp"
#include "base/tick_rate.hpp"
#include "trace/record.hpp"

namespace takt::detail {

class Runtime;

/// What a frame with no name is called.
inline constexpr const char* unnamed_frame = "frame";

/// A copy of all rings, cut to the time for which every one of them is complete.
struct Recording {
  struct Track {
    std::string name;  // for records whose thread had no index
    std::vector<Record> records;
  };

  /// Any thread, while the others go on. It leaves out what came before `since`. Given a
  /// `frame_name`, it is not cut short by the ring of a thread whose frames all have other names.
  Recording(Runtime& runtime, Ticks since, std::string_view frame_name = {});

  Ticks begin;
  Ticks end;
  TickRate time;
  std::vector<Track> tracks;
  /// The texts of the records, in which equal texts have the same address.
  std::shared_ptr<NameSet> names = std::make_shared<NameSet>();
  std::map<int, std::string> thread_names;  // by index
};

}  // namespace takt::detail
