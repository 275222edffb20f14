#include "recorder/history.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "base/errors.hpp"

namespace takt::detail {
namespace {

History::Time time_ended(const History::Work* work) { return work->ended.time; }

}  // namespace

// Reads one track. The readers take turns so that records come in the order of their times, which
// is how they tell one life of an address from the next.
class History::Reader {
 public:
  Reader(History& history, const Recording& recording, std::size_t track)
      : history_(&history), recording_(&recording), track_(track) {}

  void read(const Record& record, Time time) {
    const Time before = std::exchange(now_, time);
    switch (record.tag.mark()) {
      case Mark::task_began:
        return begin_task(record);
      case Mark::help_began:
      case Mark::loop_began:
        return begin(record, make(record));
      case Mark::wait_began:
        return begin(record,
                     record.tag.kind() == Job::Kind::raw_job ? make(record) : recognise(record));
      case Mark::ended:
        return end(record);
      case Mark::submitted:
        identify(renew(record.subject), record).submitted = act();
        return;
      case Mark::after:
        return unstarted(record.subject).after.push_back(&current(record.other));
      case Mark::part:
        return add_part(current(record.subject), current(record.other));
      case Mark::completed:
        recognise(record).ended = act();
        return;
      case Mark::in_pipe:
        return note_pipe(record.other);
      case Mark::cpu_clock_read:
        return note_cpu_time(record.tag.cpu_time(), before);
      case Mark::loop_opened:
        unstarted(record.subject).is_loop = true;
        return;
      case Mark::loop_joined:
        return join_loop(unstarted(record.subject), current(record.other));
      case Mark::carried_on:
        return carry_on(record.subject);
      case Mark::frame_began:
        return begin_frame(record);
      case Mark::frame_ended:
      case Mark::frame_ended_late:
        return end_frame(record);
    }
  }

 private:
  void begin_task(const Record& record) {
    Work& work = identify(unstarted(record.subject), record);
    begin(record, work);
    work.slice = open_.back();
    if (record.other == nullptr) return;
    Work& group = current(record.other);
    work.group = group.has_ended() ? &renew(record.other) : &group;
    work.group->parts.push_back(&work);
    if (work.group->first_job == nullptr) work.group->first_job = work.slice;
  }

  void begin(const Record& record, Work& work) {
    Slice& slice = history_->slices_.emplace_back(slice_of(record, work));
    slice.address = record.subject;
    if (!open_.empty()) slice.parent = open_.back();
    slice.previous =
        std::exchange(open_.empty() ? last_outermost_ : open_.back()->last_child, &slice);
    open_.push_back(&slice);
  }

  void note_pipe(const void* pipe) {
    if (open_.empty()) return;
    open_.back()->pipe = pipe;
    open_.back()->previous_in_pipe = history_->last_in_pipe_[pipe];
  }

  // The events between two readings all come soon after the first. So whatever long time the thread
  // has lost, it lost after the last of them, which was at `before`.
  void note_cpu_time(Time used, Time before) {
    const std::optional<Reading> last = std::exchange(reading_, Reading{now_, used});
    if (!last || lane_ == nullptr) return;
    const Time lost = std::min((now_ - last->time) - (used - last->used), now_ - before);
    if (lost > Time{}) lane_->absences.push_back({before, now_, lost});
  }

  // If nothing is open, the span began before the recording did.
  void end(const Record& record) {
    if (open_.empty()) {
      if (record.subject != nullptr) recognise(record).ended = act();
      return;
    }
    Slice& slice = *open_.back();
    open_.pop_back();
    close(slice);
    if (slice.pipe != nullptr) history_->last_in_pipe_[slice.pipe] = &slice;
    if (slice.mark == Mark::help_began) history_->last_helper_[slice.address] = &slice;
    if (slice.mark == Mark::wait_began) {
      if (slice.work->kind == Job::Kind::raw_job)
        slice.last_helper = history_->last_helper_[slice.address];
      return slice.lane->waits.push_back(&slice);
    }
    slice.work->ended = act();
  }

  static void join_loop(Work& span, const Work& loop) {
    span.after.insert(span.after.end(), loop.after.begin(), loop.after.end());
  }

  void carry_on(const void* address) {
    const Work& last = current(address);
    Work& next = renew(address);
    next.after.push_back(&last);
    next.is_carried_on = true;
  }

  void begin_frame(const Record& record) {
    Work& work = identify(renew(record.subject), record);
    if (work.text == nullptr) work.text = unnamed_frame;
    work.slice = &history_->frames_.emplace_back(slice_of(record, work));
  }

  void end_frame(const Record& record) {
    const Work* const work = &current(record.subject);
    const auto frame =
        std::ranges::find(history_->frames_.rbegin(), history_->frames_.rend(), work, &Slice::work);
    if (frame == history_->frames_.rend() || !frame->is_open) return;
    close(*frame);
    frame->is_late = record.tag.mark() == Mark::frame_ended_late;
    frame->work->ended = act();
  }

  // A graph's node has no record of its end but this.
  void add_part(Work& whole, const Work& part) const {
    whole.parts.push_back(&part);
    if (whole.is_loop) whole.ended = act();
    if (whole.group == nullptr) return;
    whole.ended = act();
    whole.is_wrapper = whole.text == part.text && whole.line == part.line && part.submitted &&
                       part.submitted->within == whole.slice;
  }

  Slice slice_of(const Record& record, Work& work) {
    const bool has_index =
        record.tag.thread() >= 0 && recording_->thread_names.contains(record.tag.thread());
    const int number =
        has_index ? record.tag.thread() : first_without_index + static_cast<int>(track_);
    if (lane_ == nullptr || lane_->number != number) {
      const std::string& name =
          has_index ? recording_->thread_names.at(number) : recording_->tracks[track_].name;
      lane_ = &history_->lanes_.try_emplace(number, Lane{name, number}).first->second;
    }
    return {.mark = record.tag.mark(),
            .work = &work,
            .lane = lane_,
            .within = within(),
            .depth = static_cast<int>(open_.size()),
            .cpu = record.tag.cpu(),
            .begin = now_,
            .end = history_->length_};
  }

  void close(Slice& slice) const {
    slice.end = now_;
    slice.is_open = false;
  }

  [[nodiscard]] Act act() const { return {now_, lane_, within()}; }

  [[nodiscard]] const Slice* within() const {
    if (open_.empty()) return nullptr;
    const Slice* const top = open_.back();
    return top->mark == Mark::task_began || top->mark == Mark::help_began ? top : top->within;
  }

  static Work& identify(Work& work, const Record& record) {
    work.kind = record.tag.kind();
    work.text = record.text;
    work.line = record.tag.line();
    return work;
  }

  Work& make(const Record& record) { return identify(history_->works_.emplace_back(), record); }

  Work& renew(const void* address) {
    return *(history_->latest_[address] = &history_->works_.emplace_back());
  }

  Work& current(const void* address) {
    const auto found = history_->latest_.find(address);
    return found != history_->latest_.end() ? *found->second : renew(address);
  }

  // A command, a graph's node and a loop's invitation begin again and again at one address.
  Work& unstarted(const void* address) {
    Work& work = current(address);
    return work.slice == nullptr && !work.has_ended() ? work : renew(address);
  }

  // A group, and a task that was refused, are never submitted.
  Work& recognise(const Record& record) {
    Work& work = current(record.subject);
    const bool is_another =
        work.kind && (work.kind != record.tag.kind() || work.text != record.text ||
                      work.line != record.tag.line());
    return identify(is_another ? renew(record.subject) : work, record);
  }

  static constexpr int first_without_index = std::numeric_limits<std::int16_t>::max() + 1;

  // Of the thread's CPU clock.
  struct Reading {
    Time time;
    Time used;
  };

  History* history_;
  const Recording* recording_;
  std::size_t track_;
  Time now_{};
  Lane* lane_ = nullptr;      // of its latest span
  std::vector<Slice*> open_;  // innermost last
  const Slice* last_outermost_ = nullptr;
  std::optional<Reading> reading_;  // the latest
};

History::History(const Recording& recording)
    : length_(recording.time(recording.end - recording.begin)), names_(recording.names) {
  struct Entry {
    Ticks time;
    const Record* record;
    std::size_t track;
  };
  std::vector<Entry> entries;
  std::vector<Reader> readers;
  for (std::size_t track = 0; track < recording.tracks.size(); ++track) {
    readers.emplace_back(*this, recording, track);
    Ticks latest = 0;  // a thread may move to a core whose clock is a little behind
    for (const Record& record : recording.tracks[track].records) {
      latest = std::max(latest, record.time);
      entries.push_back({latest, &record, track});
    }
  }
  std::ranges::stable_sort(entries, {}, &Entry::time);
  for (const Entry& entry : entries) {
    readers[entry.track].read(*entry.record, recording.time(entry.time - recording.begin));
  }
  for (Work& work : works_) {
    std::ranges::stable_sort(work.after, {}, time_ended);
    std::ranges::stable_sort(work.parts, {}, time_ended);
  }
}

const History::Work* History::find(const Job* job) const {
  const auto found = latest_.find(job);
  return found != latest_.end() ? found->second : nullptr;
}

const History::Slice* History::find(WhichFrame which, std::string_view name) const {
  const auto rank = [which](const Slice& frame) {
    return which == WhichFrame::slowest ? frame.end - frame.begin : frame.end;
  };
  const Slice* best = nullptr;
  for (const Slice& frame : frames_) {
    if (frame.is_open || (which == WhichFrame::latest_late && !frame.is_late)) continue;
    if (!name.empty() && name != frame.work->text) continue;
    if (best == nullptr || rank(frame) > rank(*best)) best = &frame;
  }
  return best;
}

const History::Work* History::last_to_end(std::span<const Work* const> works, Time until) {
  const Time limit = std::min(until, Time::max() - Time{1});
  const auto later = std::ranges::upper_bound(works, limit, {}, time_ended);
  return later != works.begin() ? *std::prev(later) : nullptr;
}

History::Time History::Lane::off_cpu(Time from, Time to) const {
  std::chrono::duration<double, std::nano> sum{};
  for (auto at = std::ranges::upper_bound(absences, from, {}, &Absence::end);
       at != absences.end() && at->begin < to; ++at) {
    const decltype(sum) shared = std::min(to, at->end) - std::max(from, at->begin);
    sum += at->lost * (shared / (at->end - at->begin));
  }
  return std::chrono::duration_cast<Time>(sum);
}

std::string History::Work::name() const {
  if (text != nullptr) return line != 0 ? place_in_source(text, line) : text;
  if (kind == Job::Kind::reusable_group) return "group";
  if (kind == Job::Kind::promise) return "promise";
  return kind == Job::Kind::event ? "event" : "task";
}

}  // namespace takt::detail
