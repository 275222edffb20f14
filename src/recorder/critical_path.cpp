#include "recorder/critical_path.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <variant>

#include "base/tuning.hpp"
#include "dependency/events.hpp"

namespace takt::detail {
namespace {

// Walks back in time. Each question about a moment is answered with one about an earlier moment.
//
// Where a step was ready and had to wait its turn, the walk makes a *detour* through what was in
// the way, back to when the step became ready. It then goes on with what made the step ready.
class Retrace {
 public:
  using Time = History::Time;
  using Act = History::Act;
  using Slice = History::Slice;
  using Work = History::Work;

  Retrace(const History& history, const Work& work) {
    if (!work.has_ended()) return;
    if (work.slice != nullptr && work.slice->mark == Mark::frame_began) frame_ = work.slice;
    allowance_ = 4 * (history.works().size() + history.slices().size());
    for (Next next = End{&work, work.ended.time}; next && allowance_ != 0;) {
      next = answer(next);
      if (const std::optional<Detour> detour = std::exchange(detour_, {})) make(*detour);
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

  // It runs back from the last thing that was in a step's way, to when that step became ready.
  struct Detour {
    Next obstacle;
    Time ready;
  };

  // When some work could first have started, and why.
  struct Release {
    std::optional<Time> time;
    Next cause;
  };

  Next answer(const Next& next) {
    if (!next || allowance_ == 0) return {};
    --allowance_;
    return std::visit(
        [this](auto question) { return is_too_early(question.time) ? Next{} : answer(question); },
        *next);
  }

  // Explains the `ready` time of the step that was added last, and takes from it what it explains.
  void make(const Detour& detour) {
    const std::size_t held_up = path_.size() - 1;
    detour_floor_ = detour.ready;
    for (Next next = detour.obstacle; next;) next = answer(next);
    detour_floor_.reset();

    Time explained{};
    for (std::size_t at = held_up + 1; at < path_.size(); ++at) {
      PathStep& step = path_[at].step;
      step.in_the_way = true;
      explained += step.blocked + step.ready + step.running;
    }
    if (explained < tuning::shortest_explained_delay) return path_.resize(held_up + 1);
    path_[held_up].step.ready -= std::min(explained, path_[held_up].step.ready);
  }

  // What to ask after adding a step that `cause` made ready, and that `obstacle` may have held up.
  Next go_on(const Next& obstacle, Time ready, const Next& cause) {
    if (detour_floor_) return obstacle ? obstacle : cause;
    if (obstacle) detour_ = Detour{obstacle, std::max(ready, floor())};
    return cause;
  }

  Next answer(End question) {
    const auto [work, time] = question;
    const Time own_end = work->slice != nullptr ? work->slice->end : Time::min();
    if (const Work* const part = History::last_to_end(work->parts, time);
        part != nullptr && (part->ended.time >= own_end || work->is_wrapper)) {
      return end_of(*part);
    }
    if (work->slice != nullptr) return Progress{work->slice, own_end};
    if (work->is_ended_from_outside()) return answer_for_event(*work, time);
    const bool has_body = work->kind == Job::Kind::task || work->kind == Job::Kind::post;
    if (has_body) path_.push_back({{.name = work->name()}, nullptr, time});
    return release_of(*work).cause;
  }

  Next answer(Progress question) {
    const auto [slice, time] = question;
    for (const Slice* const wait : waits_in(*slice, time) | std::views::reverse) {
      if (!is_own_wait(*slice, *wait)) continue;
      const Time began = std::max(wait->begin, floor());
      if (const Next helper =
              end_of_task(wait->last_helper, began + tuning::shortest_explained_delay)) {
        add(*slice, helper, began, wait->end, time);
        return go_on(helper, began, Progress{slice, wait->begin});
      }
      if (const std::optional<Time> reached = moment_reached(*wait)) {
        const Next obstacle = end_of_task(wait->last_child, std::max(*reached, floor()));
        add(*slice, obstacle, *reached, wait->end, time);
        return go_on(obstacle, *reached, End{wait->work, *reached});
      }
    }
    const Release release = slice != frame_ ? release_of(*slice->work) : Release{};
    if (slice->work->is_wrapper) return release.cause;
    const Time ready = release.time.value_or(presumed_ready(*slice));
    const Next obstacle = obstacle_to(*slice, std::max(ready, floor()));
    add(*slice, obstacle, release.time.value_or(slice->begin), slice->begin, time);
    return go_on(obstacle, ready, release.cause);
  }

  // A command has no record of its posting. If it began right after another task, it is taken to
  // have been queued behind that one all along.
  [[nodiscard]] Time presumed_ready(const Slice& slice) const {
    const bool was_queued =
        slice.mark == Mark::task_began && (frame_ != nullptr || detour_floor_) &&
        end_of_task(slice.previous,
                    std::max(floor(), slice.begin - tuning::shortest_explained_delay));
    return was_queued ? floor() : slice.begin;
  }

  // What last kept `slice` from beginning, if that went on after `ready`: the task before it in its
  // pipe or on its thread, or else the code on its thread that came to wait or pump.
  [[nodiscard]] Next obstacle_to(const Slice& slice, Time ready) const {
    if (slice.begin <= ready) return {};
    const Time thread_free = slice.previous != nullptr ? slice.previous->end : Time{};
    if (const Next ahead = end_of_task(slice.previous_in_pipe, std::max(ready, thread_free)))
      return ahead;
    if (const Next ahead = end_of_task(slice.previous, ready)) return ahead;
    const bool is_in_wait = slice.parent != nullptr && slice.parent->mark == Mark::wait_began;
    const Time until = is_in_wait ? slice.parent->begin : slice.begin;
    return until > ready ? progress_at({until, slice.lane, slice.within}) : Next{};
  }

  // Nothing unless `slice` is a task, or a part of another's loop, that ended after `time`.
  [[nodiscard]] static Next end_of_task(const Slice* slice, Time time) {
    if (slice == nullptr || slice->end <= time) return {};
    if (slice->mark != Mark::task_began && slice->mark != Mark::help_began) return {};
    return Progress{slice, slice->end};
  }

  // One that has no name is no step of its own, unless it is the only one.
  Next answer_for_event(const Work& event, Time time) {
    if (event.has_name() || path_.empty() || (detour_floor_ && !progress_at(event.ended)))
      path_.push_back({{.name = event.name()}, nullptr, time});
    const bool is_timer = event.text == delay_name.data();  // which a waiter may have fired
    if (const Next trigger = is_timer ? Next{} : progress_at(event.ended)) return trigger;
    const Time made = std::max(floor(), event.submitted ? event.submitted->time : Time{});
    const auto is_own = [](const Stretch& each) { return !each.step.in_the_way; };
    std::ranges::find_if(path_.rbegin(), path_.rend(), is_own)->step.blocked +=
        std::max(time - made, Time{});
    return event.submitted ? progress_at(*event.submitted) : Next{};
  }

  // A prerequisite that had ended before the launch decided nothing. But when the launcher is not
  // on record, it is still the best lead.
  [[nodiscard]] Release release_of(const Work& own) const {
    const bool starts_with_group = !own.submitted && own.after.empty() && own.group != nullptr;
    const Work& work = starts_with_group ? *own.group : own;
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

  [[nodiscard]] bool is_own_wait(const Slice& slice, const Slice& wait) const {
    return wait.within == (&slice == frame_ ? slice.within : &slice);
  }

  // When the goal of `wait` ended, if the wait was held up by its goal.
  [[nodiscard]] static std::optional<Time> moment_reached(const Slice& wait) {
    const Work* const last = wait.work->kind == Job::Kind::reusable_group
                                 ? History::last_to_end(wait.work->parts, wait.end)
                                 : wait.work;
    if (last == nullptr || !last->has_ended()) return {};
    const Time time = last->ended.time;
    return time > wait.begin && time <= wait.end ? std::optional{time} : std::nullopt;
  }

  // Within a detour, the walk goes on from the obstacle, so the step is ready only from there.
  void add(const Slice& slice, const Next& obstacle, Time ready, Time begin, Time end) {
    if (detour_floor_ && obstacle)
      ready = std::visit([](auto question) { return question.time; }, *obstacle);
    begin = std::clamp(floor(), begin, std::max(begin, end));
    ready = std::min(std::max(ready, floor()), begin);
    path_.push_back({{.name = slice.work->name(),
                      .thread = slice.lane->name,
                      .running = std::max(end - begin, Time{}),
                      .ready = begin - ready,
                      .off_cpu = end > begin ? slice.lane->off_cpu(begin, end) : Time{}},
                     &slice,
                     end});
  }

  [[nodiscard]] Time floor() const {
    return detour_floor_.value_or(frame_ != nullptr ? frame_->begin : Time{});
  }

  [[nodiscard]] bool is_too_early(Time time) const {
    return detour_floor_ ? time <= floor() : time < floor();
  }

  static End end_of(const Work& work) { return {&work, work.ended.time}; }

  const Slice* frame_ = nullptr;      // if it is a frame's path
  std::vector<Stretch> path_;         // last step first, until it is complete
  std::optional<Detour> detour_;      // one that is about to begin
  std::optional<Time> detour_floor_;  // during one, the time at which it ends
  std::size_t allowance_ = 0;  // of questions, as clocks that disagree could lead it in a circle
};

}  // namespace

std::vector<Stretch> critical_path_of(const History& history, const History::Work& work) {
  return Retrace{history, work}.take();
}

std::vector<PathStep> steps_of(std::span<const Stretch> path) {
  std::vector<PathStep> steps;
  std::ptrdiff_t first_in_pass = 0;
  for (const auto& [step, slice, end] : path) {
    const bool goes_on = slice != nullptr && slice->work->is_carried_on;
    // What was in the way of a pass does not end that pass.
    if (!goes_on && !step.in_the_way) first_in_pass = std::ssize(steps);
    const auto is_same = [&wanted = step](const PathStep& other) {
      return other.name == wanted.name && other.in_the_way == wanted.in_the_way;
    };
    const auto same =
        goes_on ? std::find_if(steps.begin() + first_in_pass, steps.end(), is_same) : steps.end();
    if (same == steps.end()) {
      steps.push_back(step);
    } else {
      same->running += step.running;
      same->ready += step.ready;
      same->off_cpu += step.off_cpu;
    }
  }
  return steps;
}

}  // namespace takt::detail
