#include "inspect/recorder/critical_path.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <variant>

#include "dependency/events.hpp"

namespace takt::detail {
namespace {

// Walks back in time. Each question about a moment is answered with one about an earlier moment.
class Retrace {
 public:
  using Time = History::Time;
  using Act = History::Act;
  using Slice = History::Slice;
  using Work = History::Work;

  Retrace(const History& history, const Work& work) {
    if (!work.has_ended()) return;
    if (work.slice != nullptr && work.slice->mark == Mark::frame_began) frame_ = work.slice;
    // Clocks that disagree could lead it in a circle.
    std::size_t allowance = 2 * (history.works().size() + history.slices().size());
    for (Next next = End{&work, work.ended.time}; next && allowance != 0; --allowance) {
      next = std::visit([this](auto question) { return answer(question); }, *next);
    }
    std::ranges::reverse(path_);
  }

  [[nodiscard]] std::vector<Stretch> take() { return std::move(path_); }

 private:
  // Why did `work` end no sooner than `time`?
  struct End {
    const Work* work;
    Time time;
  };
  // Why had `slice` got no further by `time`?
  struct Progress {
    const Slice* slice;
    Time time;
  };
  using Next = std::optional<std::variant<End, Progress>>;

  // When some work could first have started, and why.
  struct Release {
    std::optional<Time> time;
    Next cause;
  };

  Next answer(End question) {
    const auto [work, time] = question;
    if (time < floor()) return {};
    const Time own_end = work->slice != nullptr ? work->slice->end : Time::min();
    if (const Work* const part = History::last_to_end(work->parts, time);
        part != nullptr && (part->ended.time >= own_end || work->is_wrapper)) {
      return end_of(*part);
    }
    if (work->slice != nullptr) return Progress{work->slice, own_end};
    if (work->kind == Job::Kind::event) return answer_for_event(*work, time);
    const bool has_body = work->kind == Job::Kind::task || work->kind == Job::Kind::post;
    if (has_body) path_.push_back({{.name = work->name()}, nullptr, time});
    return release_of(*work).cause;
  }

  Next answer(Progress question) {
    const auto [slice, time] = question;
    if (time < floor()) return {};
    for (const Slice* const wait : waits_in(*slice, time) | std::views::reverse) {
      if (const std::optional<Time> reached = moment_reached(*slice, *wait)) {
        add(*slice, *reached, wait->end, time);
        return End{wait->work, *reached};
      }
    }
    const Release release = slice != frame_ ? release_of(*slice->work) : Release{};
    if (!slice->work->is_wrapper)
      add(*slice, release.time.value_or(slice->begin), slice->begin, time);
    return release.cause;
  }

  // One that has no name is no step of its own, unless it is the only one.
  Next answer_for_event(const Work& event, Time time) {
    if (event.has_name() || path_.empty()) path_.push_back({{.name = event.name()}, nullptr, time});
    const bool is_timer = event.text == delay_name.data();  // which a waiter may have fired
    if (const Next trigger = is_timer ? Next{} : progress_at(event.ended)) return trigger;
    const Time made = std::max(floor(), event.submitted ? event.submitted->time : Time{});
    path_.back().step.blocked += std::max(time - made, Time{});
    return event.submitted ? progress_at(*event.submitted) : Next{};
  }

  // A prerequisite that had ended before the launch decided nothing. But when the launcher is not
  // on record, it is still the best lead.
  [[nodiscard]] Release release_of(const Work& own) const {
    const bool starts_with_crew = !own.submitted && own.after.empty() && own.crew != nullptr;
    const Work& work = starts_with_crew ? *own.crew : own;
    std::span<const Work* const> deciding = work.after;
    if (work.kind == Job::Kind::first_of && !deciding.empty()) deciding = deciding.first(1);
    const Work* const prerequisite = History::last_to_end(deciding, own.ended.time);
    Release release;
    if (prerequisite != nullptr) release = {prerequisite->ended.time, end_of(*prerequisite)};
    if (!work.submitted || work.submitted->time <= release.time) return release;
    const Next launcher = progress_at(*work.submitted);
    return {work.submitted->time, launcher ? launcher : release.cause};
  }

  [[nodiscard]] Next progress_at(const Act& act) const {
    const bool is_in_frame = frame_ != nullptr && act.lane == frame_->lane &&
                             act.within == frame_->within && act.time >= frame_->begin;
    const Slice* const slice = is_in_frame ? frame_ : act.within;
    return slice != nullptr ? Next{Progress{slice, act.time}} : Next{};
  }

  [[nodiscard]] static std::span<const Slice* const> waits_in(const Slice& slice, Time until) {
    const std::vector<const Slice*>& waits = slice.lane->waits;
    const auto first = std::ranges::upper_bound(waits, slice.begin, {}, &Slice::end);
    return {first, std::ranges::upper_bound(first, waits.end(), until, {}, &Slice::end)};
  }

  // When the goal of `wait` ended, if that is the slice's own wait, and was held up by its goal.
  [[nodiscard]] std::optional<Time> moment_reached(const Slice& slice, const Slice& wait) const {
    if (wait.within != (&slice == frame_ ? slice.within : &slice)) return {};
    const Work* const last = wait.work->kind == Job::Kind::reusable_group
                                 ? History::last_to_end(wait.work->parts, wait.end)
                                 : wait.work;
    if (last == nullptr || !last->has_ended()) return {};
    const Time time = last->ended.time;
    return time > wait.begin && time <= wait.end ? std::optional{time} : std::nullopt;
  }

  void add(const Slice& slice, Time ready, Time begin, Time end) {
    begin = std::clamp(floor(), begin, std::max(begin, end));
    ready = std::min(std::max(ready, floor()), begin);
    path_.push_back({{.name = slice.work->name(),
                      .thread = slice.lane->name,
                      .running = std::max(end - begin, Time{}),
                      .ready = begin - ready},
                     &slice,
                     end});
  }

  [[nodiscard]] Time floor() const { return frame_ != nullptr ? frame_->begin : Time{}; }

  static End end_of(const Work& work) { return {&work, work.ended.time}; }

  const Slice* frame_ = nullptr;  // if it is a frame's path
  std::vector<Stretch> path_;     // last step first, until it is complete
};

}  // namespace

std::vector<Stretch> critical_path_of(const History& history, const History::Work& work) {
  return Retrace{history, work}.take();
}

std::vector<PathStep> steps_of(std::span<const Stretch> path) {
  std::vector<PathStep> steps;
  std::ptrdiff_t first_in_pass = 0;
  for (const auto& [step, slice, end] : path) {
    if (slice == nullptr || !slice->work->is_carried_on) first_in_pass = std::ssize(steps);
    const auto same =
        std::ranges::find(steps.begin() + first_in_pass, steps.end(), step.name, &PathStep::name);
    if (same == steps.end()) {
      steps.push_back(step);
    } else {
      same->running += step.running;
      same->ready += step.ready;
    }
  }
  return steps;
}

}  // namespace takt::detail
