#pragma once

// The signal processing, which knows nothing of takt or JACK.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace audio {

/// The most samples that a unit renders at once.
inline constexpr std::size_t longest_block = 256;

/// A sawtooth oscillator or a mixer, followed by a low-pass filter and a soft clipper.
class Unit {
 public:
  /// `pitch` and `cutoff` are shares of the sample rate. With inputs, the pitch is not used.
  Unit(std::vector<std::size_t> inputs, float pitch, float cutoff);

  /// The units whose output it mixes. All come before it in the patch.
  [[nodiscard]] std::span<const std::size_t> inputs() const { return inputs_; }
  [[nodiscard]] std::span<const float> output() const { return output_; }

  void render(std::span<const Unit> patch, std::size_t samples);

 private:
  std::vector<std::size_t> inputs_;
  float pitch_;
  float cutoff_;
  float phase_ = 0;
  std::array<float, 4> poles_{};
  std::array<float, longest_block> output_{};
};

/// 128 units, of which the last is the master: 37 voices of three units each, on 16 buses.
using Patch = std::vector<Unit>;

/// Each edition has other notes, and routes its voices to other buses.
Patch make_patch(std::uint32_t edition);

/// Renders the next block on the calling thread.
void render_serially(Patch& patch, std::size_t samples);

}  // namespace audio
