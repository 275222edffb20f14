#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/tick_rate.hpp"
#include "trace/record.hpp"

namespace takt::detail {

class Runtime;

/// A copy of all tapes, cut to the time for which every one of them is complete.
struct Recording {
  struct Track {
    std::string name;  // for records whose thread had no index
    std::vector<Record> records;
  };

  /// Any thread, while the others go on. It leaves out what came before `since`.
  Recording(Runtime& runtime, Ticks since);

  Ticks begin;
  Ticks end;
  TickRate time;
  std::vector<Track> tracks;
  std::map<int, std::string> thread_names;  // by index
};

}  // namespace takt::detail
