#include "recorder/timeline.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "recorder/critical_path.hpp"
#include "recorder/output.hpp"
#include "recorder/svg.hpp"

namespace takt::detail {
namespace {

constexpr std::string_view timeline_css = R"(
text{fill:#1f2933;pointer-events:none} .title{font-size:13px;font-weight:bold} .note{fill:#616e7c}
.late{fill:#c81e1e} .grid{stroke:#e4e7eb} .lane{fill:#f5f7fa} .wait{fill:#dde1e6}
.c0{fill:#9fc9ee} .c1{fill:#a8dcb0} .c2{fill:#f7d488} .c3{fill:#cbb8ec}
.c4{fill:#8fdcd6} .c5{fill:#f5b9d4} .c6{fill:#d5dd8e} .c7{fill:#f6be98}
.critical{stroke:#c81e1e;stroke-width:3} .ready{stroke:#c81e1e;stroke-dasharray:3 2}
)";

class Timeline {
 public:
  using Slice = History::Slice;
  using Time = History::Time;

  Timeline(const History& history, const Slice* frame)
      : begin_(frame != nullptr ? frame->begin : Time{}),
        end_(std::max(frame != nullptr ? frame->end : history.length(), begin_ + Time{1})) {
    draw_title(frame);
    place_lanes(history, frame);
    draw_axis();
    for (const Slice& slice : history.slices()) {
      if (is_shown(slice)) draw(slice);
    }
    if (frame == nullptr) return;
    const std::vector<Stretch> path = critical_path_of(history, *frame->work);
    draw(path);
    list(steps_of(path));
  }

  [[nodiscard]] std::string svg() const { return svg_.document(width, y_ + margin, timeline_css); }

 private:
  // In pixels.
  static constexpr double width = 900;
  static constexpr double margin = 12;
  static constexpr double left = 124;
  static constexpr double row = 20;
  static constexpr double bar = 15;
  static constexpr double top = 54;
  static constexpr double thinnest = 0.5;

  static constexpr int most_rows = 6;  // of one lane
  static constexpr std::size_t most_listed = 10;
  static constexpr std::size_t colours = 8;

  struct Place {
    double y = 0;
    int rows = 1;
    std::array<double, most_rows> drawn_to{};
  };

  [[nodiscard]] bool is_shown(const Slice& slice) const {
    return slice.end > begin_ && slice.begin < end_ && slice.depth < most_rows;
  }

  [[nodiscard]] double x_of(Time time) const {
    const std::chrono::duration<double> since = std::clamp(time, begin_, end_) - begin_;
    return left + (width - margin - left) * (since / (end_ - begin_));
  }

  [[nodiscard]] double y_of(const Slice& slice) {
    const Place& place = places_[slice.lane->number];
    return place.y + row * std::min(slice.depth, place.rows - 1);
  }

  void draw_title(const Slice* frame) {
    const bool is_late = frame != nullptr && frame->is_late;
    const std::string subject =
        frame != nullptr ? frame->work->name() + " on " + frame->lane->name : "The recording";
    svg_.text({margin, 22},
              subject + ": " + in_milliseconds(end_ - begin_) + (is_late ? ", late" : ""), width,
              is_late ? "title late" : "title");
  }

  void place_lanes(const History& history, const Slice* frame) {
    if (frame != nullptr) places_[frame->lane->number] = {};
    for (const Slice& slice : history.slices()) {
      if (!is_shown(slice)) continue;
      int& rows = places_[slice.lane->number].rows;
      rows = std::max(rows, slice.depth + 1);
    }
    for (auto& [number, place] : places_) {
      place.y = y_ + 3;
      svg_.rectangle({margin, y_, width - 2 * margin, row * place.rows + 3}, "lane");
      svg_.text({margin + 4, y_ + bar}, history.lanes().at(number).name, left - margin - 6);
      y_ += row * place.rows + 7;
    }
  }

  void draw_axis() {
    Time step = std::chrono::microseconds{1};
    for (int round = 0; (end_ - begin_) / step > 9; ++round) {
      step = round % 3 == 1 ? step * 5 / 2 : step * 2;  // 1, 2, 5, 10
    }
    for (Time time{}; begin_ + time <= end_; time += step) {
      const double x = x_of(begin_ + time);
      svg_.line({x, top - 16}, {x, y_ - 4}, "grid");
      if (x + 72 < width) svg_.text({x + 3, top - 6}, in_milliseconds(time), width, "note");
    }
  }

  // Of the slices that share a sliver, one is enough. That bounds the picture's size.
  void draw(const Slice& slice) {
    const double from = x_of(slice.begin);
    const double size = std::max(x_of(slice.end) - from, thinnest);
    double& drawn_to =
        places_[slice.lane->number].drawn_to.at(static_cast<std::size_t>(slice.depth));
    if (size == thinnest && from < drawn_to) return;
    drawn_to = from + size;

    const bool is_wait = slice.mark == Mark::wait_began;
    const std::string name = (is_wait ? "wait for " : "") + slice.work->name();
    const std::string style =
        is_wait
            ? "wait"
            : 'c' + std::to_string(names_.try_emplace(name, names_.size()).first->second % colours);
    svg_.rectangle({from, y_of(slice), size, bar}, style,
                   name + ": " + in_milliseconds(slice.end - slice.begin) + " on CPU " +
                       std::to_string(slice.cpu));
    svg_.text({from + 3, y_of(slice) + bar - 4}, name, size - 4, is_wait ? "note" : "");
  }

  void draw(std::span<const Stretch> path) {
    std::optional<Svg::Point> last;
    for (const auto& [step, slice, end] : path) {
      if (slice == nullptr) continue;
      const Svg::Point from{x_of(end - step.running), y_of(*slice) + bar + 1.5};
      const Svg::Point to{std::max(x_of(end), from.x + thinnest), from.y};
      if (last && to.x - last->x < 2 * thinnest && to.y == last->y) continue;
      if (last) svg_.line(*last, from, "ready");
      svg_.line(from, to, "critical");
      last = to;
    }
  }

  // The longest steps, in the path's order.
  void list(std::span<const PathStep> path) {
    const auto length = [](const PathStep* each) {
      return each->running + each->ready + each->blocked;
    };
    std::vector<const PathStep*> longest;
    for (const PathStep& each : path) longest.push_back(&each);
    std::ranges::stable_sort(longest, {}, [&](const PathStep* each) { return -length(each); });
    longest.resize(std::min(longest.size(), most_listed));
    std::ranges::sort(longest);

    y_ += 4;
    svg_.line({margin, y_ + bar - 4}, {margin + 24, y_ + bar - 4}, "critical");
    list_row(
        {longest.size() < path.size() ? "The critical path's longest steps" : "The critical path",
         "Thread", "Running", "Ready", "Blocked", "Off CPU"},
        "note");
    for (const PathStep* const each : longest) {
      const PathStep& step = *each;
      list_row({caption_of(step), step.thread, in_milliseconds(step.running),
                in_milliseconds(step.ready), in_milliseconds(step.blocked),
                in_milliseconds(step.off_cpu)},
               "");
    }
  }

  void list_row(const std::array<std::string, 6>& cells, std::string_view style) {
    constexpr std::array<double, 7> edges{margin + 32, 330, 480, 580, 680, 780, width};
    y_ += bar;
    for (std::size_t at = 0; at < cells.size(); ++at) {
      svg_.text({edges.at(at), y_}, cells.at(at), edges.at(at + 1) - edges.at(at) - 8, style);
    }
  }

  Time begin_;
  Time end_;
  Svg svg_;
  double y_ = top;                            // below all that has been drawn
  std::map<int, Place> places_;               // by lane
  std::map<std::string, std::size_t> names_;  // numbered as they appear
};

}  // namespace

std::string timeline_of(const History& history, const History::Slice* frame) {
  return Timeline{history, frame}.svg();
}

}  // namespace takt::detail
