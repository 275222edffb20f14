#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "recorder/recording.hpp"
#include "takt/recorder.hpp"

namespace takt::detail {

/// A recording, put together: which work there was, how it was related, and when it ran.
class History {
 public:
  /// Since the recording began.
  using Time = std::chrono::nanoseconds;

  struct Work;
  struct Slice;

  /// A time between two of a thread's events, of which it spent `lost` off the CPU.
  struct Absence {
    Time begin;
    Time end;
    Time lost;
  };

  /// One thread's row.
  struct Lane {
    std::string name;
    int number;  // the thread's index, or for one that has none, above all indices
    std::vector<const Slice*> waits{};  // in the order in which they ended
    std::vector<Absence> absences{};    // likewise

    /// An absence that is only partly between the two times counts in proportion.
    [[nodiscard]] Time off_cpu(Time from, Time to) const;
  };

  /// A span of one thread's time.
  struct Slice {
    Mark mark;   // the one that began it
    Work* work;  // what it ran, or waited for
    Lane* lane;
    const Slice* within;  // the innermost task, or part of another's loop, around it
    int depth;
    int cpu;
    Time begin;
    Time end;
    bool is_open = true;  // it was still going on as the recording ended
    bool is_late = false;
    const Slice* parent = nullptr;    // the innermost span of any kind around it
    const Slice* previous = nullptr;  // the span before it with that parent
    const Slice* last_child = nullptr;
    const Slice* last_helper = nullptr;       // for a wait in a loop or join, the last part to end
    const void* address = nullptr;            // of its subject
    const void* pipe = nullptr;               // the one that the task came from
    const Slice* previous_in_pipe = nullptr;  // that pipe's last task to end before it began
  };

  /// When and where something was done.
  struct Act {
    Time time;
    const Lane* lane;     // null if the thread has not been seen in any span
    const Slice* within;  // as in `Slice`
  };

  /// One life of a job's address.
  struct Work {
    std::optional<Job::Kind> kind{};  // none while it is known only as another's prerequisite
    const char* text = nullptr;       // as in `Record`
    std::uint16_t line = 0;
    std::optional<Act> submitted{};
    Act ended{Time::max(), nullptr, nullptr};
    const Slice* slice = nullptr;      // of its body
    const Slice* first_job = nullptr;  // if it is a group
    Work* group = nullptr;
    // These are in the order in which they ended.
    std::vector<const Work*> after{};
    std::vector<const Work*> parts{};
    bool is_wrapper = false;  // a graph's node that only launches a task of its own name
    bool is_loop = false;     // a graph's loop, whose parts are each thread's last span in its pass
    bool is_carried_on = false;  // a span in such a pass, but not its thread's first

    [[nodiscard]] bool has_ended() const noexcept { return ended.time != Time::max(); }
    [[nodiscard]] bool is_ended_from_outside() const noexcept {
      return kind == Job::Kind::event || kind == Job::Kind::promise;
    }
    [[nodiscard]] bool has_name() const noexcept { return text != nullptr && line == 0; }
    [[nodiscard]] std::string name() const;
  };

  explicit History(const Recording& recording);
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History() = default;

  [[nodiscard]] Time length() const noexcept { return length_; }
  [[nodiscard]] const std::map<int, Lane>& lanes() const noexcept { return lanes_; }
  /// In the order in which they began, as are the frames.
  [[nodiscard]] const std::deque<Slice>& slices() const noexcept { return slices_; }
  [[nodiscard]] const std::deque<Slice>& frames() const noexcept { return frames_; }
  [[nodiscard]] const std::deque<Work>& works() const noexcept { return works_; }

  /// The last to have had this address, or null.
  [[nodiscard]] const Work* find(const Job* job) const;
  /// Among the frames of that name, or if it is empty, among all. Null if there is none.
  [[nodiscard]] const Slice* find(WhichFrame which, std::string_view name = {}) const;
  /// Of those of `after` or `parts` that had ended by `until`; or null.
  [[nodiscard]] static const Work* last_to_end(std::span<const Work* const> works, Time until);

 private:
  class Reader;

  Time length_;
  std::shared_ptr<const NameSet> names_;  // which `Work::text` points into
  std::map<int, Lane> lanes_;
  std::deque<Slice> slices_;
  std::deque<Slice> frames_;
  std::deque<Work> works_;
  std::unordered_map<const void*, Work*> latest_;               // by address
  std::unordered_map<const void*, const Slice*> last_in_pipe_;  // to end, by the pipe's address
  std::unordered_map<const void*, const Slice*> last_helper_;   // to end, by the fork's address
};

}  // namespace takt::detail
