#include "patch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace audio {

Unit::Unit(std::vector<std::size_t> inputs, float pitch, float cutoff)
    : inputs_(std::move(inputs)), pitch_(pitch), cutoff_(cutoff) {}

void Unit::render(std::span<const Unit> patch, std::size_t samples) {
  for (std::size_t at = 0; at < samples; ++at) {
    float sample = 0;
    for (const std::size_t input : inputs_)
      sample += patch[input].output_[at] / static_cast<float>(inputs_.size());
    if (inputs_.empty()) {
      phase_ += pitch_;
      phase_ -= std::floor(phase_);
      sample = 2 * phase_ - 1;
    }
    for (float& pole : poles_) sample = pole += cutoff_ * (sample - pole);
    output_[at] = std::tanh(sample);
  }
}

Patch make_patch(std::uint32_t edition) {
  constexpr std::size_t voices = 37;
  constexpr std::size_t buses = 16;
  constexpr float low_a = 110.0F / 48'000;
  constexpr std::array pentatonic{0, 3, 5, 7, 10, 12, 15, 17, 19, 22};

  Patch patch;
  const auto add = [&patch](std::vector<std::size_t> inputs, float pitch, float cutoff) {
    patch.emplace_back(std::move(inputs), pitch, cutoff);
    return patch.size() - 1;
  };
  std::array<std::vector<std::size_t>, buses> sends;
  for (std::size_t voice = 0; voice < voices; ++voice) {
    const int note = pentatonic[(voice + edition) * (edition % 3 + 1) % pentatonic.size()];
    const float pitch = low_a * std::exp2(static_cast<float>(note) / 12);
    const std::size_t first = add({}, pitch, 0.5F);
    const std::size_t detuned = add({}, pitch * 1.003F, 0.5F);
    sends[voice * (2 * std::size_t{edition} + 1) % buses].push_back(add({first, detuned}, 0, 0.3F));
  }
  std::vector<std::size_t> all_buses(buses);
  std::iota(all_buses.begin(), all_buses.end(), patch.size());
  for (std::vector<std::size_t>& inputs : sends) add(std::move(inputs), 0, 0.6F);
  add(std::move(all_buses), 0, 0.8F);
  return patch;
}

void render_serially(Patch& patch, std::size_t samples) {
  for (Unit& unit : patch) unit.render(patch, samples);
}

}  // namespace audio
