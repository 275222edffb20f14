// takt while it records, or built without its probes, to show what being watched costs.

#include <string_view>

#include "contestants/takt/stage.hpp"

int main(int argc, char** argv) {
  bench::is_recording = std::string_view{TAKT_BENCH_WATCHED} == "recording";
  bench::Entries entries;
  bench::add_task_entries(entries);
  bench::add_frame_entries(entries);
  return bench::contest(argc, argv, TAKT_BENCH_WATCHED, entries);
}
