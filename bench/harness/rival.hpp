#pragma once

#include <cstdint>

namespace bench {

/// What another program on the machine does.
enum class Rival : std::uint8_t {
  steady,  ///< One thread that never sleeps.
  bursty,  ///< One thread that works and sleeps for 0.5 to 6 ms at a time, at random.
  takt,    ///< takt's own frame, at 144 Hz. `bench-takt` must lie beside this program.
};

/// Another process, which runs for as long as this object lives. It may use every CPU that this
/// process was launched on, however its threads have been pinned since.
class RivalProcess {
 public:
  explicit RivalProcess(Rival rival);
  RivalProcess(const RivalProcess&) = delete;
  RivalProcess& operator=(const RivalProcess&) = delete;
  ~RivalProcess();

  /// Of the time in which its threads wanted a CPU, the percentage that they waited for one.
  [[nodiscard]] double percent_waited() const;

 private:
  int id_;
};

}  // namespace bench
