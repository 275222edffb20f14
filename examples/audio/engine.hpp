#pragma once

// Plays patches on a real-time scheduler, from whichever driver calls `process`.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <takt/takt.hpp>

#include "patch.hpp"

namespace audio {

class Engine {
 public:
  /// The calling thread becomes the editor. It alone may call `edit` and `collect`.
  explicit Engine(int sample_rate);

  /// Builds a patch, which plays from the next callback on.
  void edit(std::uint32_t edition);
  /// Destroys the patches that no longer play.
  void collect() { editor_.pump(); }

  /// The driver's callback, which is safe for real time. Gives the edition that it has played.
  std::uint32_t process(std::span<float> output);

  [[nodiscard]] takt::FrameStats callbacks() const { return dsp_.stats().frames; }

 private:
  /// A patch, and the graph that renders it.
  struct Program {
    Program(takt::Scheduler& dsp, std::uint32_t number);

    std::uint32_t edition;
    Patch patch;
    std::size_t samples = 0;  // in the block that is being rendered
    takt::Graph graph;
  };

  /// Carries the latest program from the editor to the driver's thread.
  struct Handover {
    Handover() = default;
    Handover(const Handover&) = delete;
    Handover& operator=(const Handover&) = delete;
    ~Handover() { swap(nullptr); }

    std::unique_ptr<Program> swap(std::unique_ptr<Program> next) {
      return std::unique_ptr<Program>{program.exchange(next.release())};
    }
    std::atomic<Program*> program = nullptr;
  };

  void take_edit();

  int sample_rate_;
  takt::Scheduler dsp_{{.worker_priority = takt::ThreadPriority::realtime}};
  takt::NamedThread audio_{dsp_, "Audio"};
  takt::NamedThread editor_{dsp_, "Editor"};
  Handover edited_;
  std::unique_ptr<Program> playing_;  // only the driver's thread uses it
};

}  // namespace audio
