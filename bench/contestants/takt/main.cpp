#include "contestants/takt/stage.hpp"

int main(int argc, char** argv) {
  bench::Entries entries;
  bench::add_task_entries(entries);
  bench::add_c_entries(entries);
  bench::add_frame_entries(entries);
  bench::add_game_entries(entries);
  bench::add_audio_entries(entries);
  bench::add_streaming_entries(entries);
  return bench::contest(argc, argv, "takt", entries);
}
