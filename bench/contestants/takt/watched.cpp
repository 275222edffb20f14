// takt while it records, or built without its probes, to show what being watched costs.

#include <string_view>

#include "contestants/takt/stage.hpp"

const bool bench::is_recording = std::string_view{TAKT_BENCH_WATCHED} == "recording";

int main(int argc, char** argv) {
  bench::Entries entries;
  bench::add_task_entries(entries);
  bench::add_frame_entries(entries);
  return bench::contest(argc, argv, TAKT_BENCH_WATCHED, entries);
}
