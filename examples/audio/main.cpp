// Plays a graph of 128 units through JACK, and swaps in an edited graph every quarter of a second.
// Then it renders the same on one thread, and fails unless every sample is equal.
//
//   example_audio [SECONDS]
//
// It connects to nothing by itself. To hear it: jack_connect takt:out system:playback_1

#include <jack/jack.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string_view>
#include <thread>
#include <vector>

#include "engine.hpp"

namespace {

constexpr int edits_a_second = 4;
constexpr int most_seconds = 600;

/// What was played. The driver's thread writes it, into memory that is there from the start.
class Tape {
 public:
  explicit Tape(std::size_t length) : samples_(length), editions_(length) {}

  void record(std::span<const float> block, std::uint32_t edition) {
    const std::size_t begin = position_;
    const std::size_t count = std::min(block.size(), samples_.size() - begin);
    std::ranges::copy(block.first(count), std::span{samples_}.subspan(begin).begin());
    std::ranges::fill(std::span{editions_}.subspan(begin, count), edition);
    position_ = begin + count;
  }

  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] bool is_full() const { return position_ == samples_.size(); }

  struct Verdict {
    std::size_t wrong_samples = 0;
    std::size_t swaps = 0;
  };

  [[nodiscard]] Verdict compare_with_serial_render() const {
    Verdict verdict;
    std::uint32_t edition = 0;
    audio::Patch patch = audio::make_patch(edition);
    for (std::size_t at = 0; at < position_; ++at) {
      if (editions_[at] != edition) {
        patch = audio::make_patch(edition = editions_[at]);
        ++verdict.swaps;
      }
      audio::render_serially(patch, 1);
      if (patch.back().output().front() != samples_[at]) ++verdict.wrong_samples;
    }
    return verdict;
  }

 private:
  std::vector<float> samples_;
  std::vector<std::uint32_t> editions_;  // of the patch that made each sample
  std::atomic<std::size_t> position_ = 0;
};

struct Player {
  Player(jack_client_t* client, int seconds)
      : rate(jack_get_sample_rate(client)),
        port(jack_port_register(client, "out", JACK_DEFAULT_AUDIO_TYPE, JackPortIsOutput, 0)),
        engine(static_cast<int>(rate)),
        tape(rate * static_cast<std::size_t>(seconds)) {}

  static int process(jack_nframes_t samples, void* self) {
    auto& player = *static_cast<Player*>(self);
    const std::span output{static_cast<float*>(jack_port_get_buffer(player.port, samples)),
                           samples};
    player.tape.record(output, player.engine.process(output));
    return 0;
  }

  void edit_until_tape_is_full() {
    for (std::uint32_t edition = 0; !tape.is_full() && !has_lost_server;) {
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
      engine.collect();
      if (tape.position() * edits_a_second / rate > edition) engine.edit(++edition);
    }
  }

  std::size_t rate;
  jack_port_t* port;
  audio::Engine engine;
  Tape tape;
  std::atomic<bool> has_lost_server = false;
};

int fail(std::string_view reason) {
  std::cerr << "example_audio: " << reason << '\n';
  return EXIT_FAILURE;
}

int play(jack_client_t* client, int seconds) {
  Player player{client, seconds};
  jack_on_shutdown(
      client, [](void* self) { static_cast<Player*>(self)->has_lost_server = true; }, &player);
  if (player.port == nullptr || jack_set_process_callback(client, Player::process, &player) != 0 ||
      jack_activate(client) != 0) {
    return fail("JACK refused the client's port or callback");
  }
  player.edit_until_tape_is_full();
  jack_deactivate(client);
  jack_on_shutdown(client, nullptr, nullptr);
  player.engine.collect();
  if (player.has_lost_server) return fail("the JACK server has stopped");

  const takt::FrameStats callbacks = player.engine.callbacks();
  const auto [wrong_samples, swaps] = player.tape.compare_with_serial_render();
  std::cout << callbacks.count << " callbacks, " << callbacks.late << " late, with a median of "
            << callbacks.times.front().p50.count() / 1000 << " us\n"
            << swaps << " graphs swapped in\n"
            << wrong_samples << " of " << player.tape.position()
            << " samples differ from a serial render\n";
  return wrong_samples == 0 && swaps != 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments{argv, static_cast<std::size_t>(argc)};
  const std::string_view length = arguments.size() > 1 ? arguments[1] : "2";
  int seconds = 0;
  const char* const end = std::to_address(length.end());
  if (std::from_chars(std::to_address(length.begin()), end, seconds).ptr != end || seconds < 1 ||
      seconds > most_seconds || arguments.size() > 2) {
    return fail("its one argument is how many seconds to play, from 1 to 600");
  }
  const std::unique_ptr<jack_client_t, int (*)(jack_client_t*)> client{
      jack_client_open("takt", JackNoStartServer, nullptr), jack_client_close};
  if (client == nullptr) return fail("no JACK server is running; try `jackd -d dummy`");
  return play(client.get(), seconds);
}
