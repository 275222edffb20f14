#include "contestants/takt/stage.hpp"

const bool bench::is_recording = false;

int main(int argc, char** argv) {
  bench::Entries entries;
  bench::add_task_entries(entries);
  bench::add_frame_entries(entries);
  return bench::contest(argc, argv, "takt", entries);
}
