#include "recorder/trace.hpp"

#include <chrono>
#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/utf8.hpp"
#include "recorder/output.hpp"

namespace takt::detail {
namespace {

std::string json_string(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string json = "\"";
  for (const char c : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20) {
      json += std::string{"\\u00"} + hex[byte / 16] + hex[byte % 16];
    } else {
      if (c == '"' || c == '\\') json += '\\';
      json += c;
    }
  }
  return json + '"';
}

std::string json_time(std::chrono::duration<double, std::micro> time) {
  return decimal(time.count());
}

class TraceWriter {
 public:
  using Slice = History::Slice;
  using Work = History::Work;

  explicit TraceWriter(const History& history) {
    json_ = R"({"displayTimeUnit":"ns","traceEvents":[)"
            "\n"
            R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"takt"}})";
    for (const auto& [number, lane] : history.lanes()) add_thread(lane);
    for (const Slice& frame : history.frames()) add_frame(frame);
    for (const Slice& slice : history.slices()) add_slice(slice);
    for (const Work& work : history.works()) add_arrows_to(work);
    json_ += "\n]}\n";
  }

  [[nodiscard]] std::string take() { return std::move(json_); }

 private:
  void add_thread(const History::Lane& lane) {
    add('M', lane, {}, R"("name":"thread_name","args":{"name":)" + json_string(lane.name) + '}');
  }

  // Frames need not nest, so each name gets a track of its own.
  void add_frame(const Slice& frame) {
    const std::string which =
        R"("cat":"frame","name":)" + json_string(frame.work->name()) + new_id();
    add('b', *frame.lane, frame.begin,
        which + R"(,"args":{"late":)" + (frame.is_late ? "true}" : "false}"));
    add('e', *frame.lane, frame.end, which);
  }

  void add_slice(const Slice& slice) {
    const bool is_wait = slice.mark == Mark::wait_began;
    std::string category = is_wait ? "wait" : "loop";
    if (slice.mark == Mark::task_began) category = "task";
    add('X', *slice.lane, slice.begin,
        R"("dur":)" + json_time(slice.end - slice.begin) + R"(,"cat":")" + category +
            R"(","name":)" + json_string((is_wait ? "wait for " : "") + slice.work->name()) +
            R"(,"args":{"cpu":)" + std::to_string(slice.cpu) +
            (slice.is_open ? R"(,"unfinished":true})" : "}"));
  }

  // A viewer ties each end of an arrow to the slice that is open on that thread at that time.
  void add_arrows_to(const Work& work) {
    const Slice* const to = work.slice != nullptr ? work.slice : work.first_job;
    if (to == nullptr || work.is_carried_on) return;
    for (const Work* const prerequisite : work.after) {
      const Slice* const from = last_slice_of(*prerequisite);
      if (from == nullptr || from->begin > to->begin) continue;
      const std::string which = R"("cat":"prerequisite","name":"after")" + new_id();
      add('s', *from->lane, from->begin, which);
      add('f', *to->lane, to->begin, which + R"(,"bp":"e")");
    }
  }

  // For work with no body, that of whatever let it end.
  const Slice* last_slice_of(const Work& work) {
    std::vector<const Work*> passed;
    const Slice* slice = nullptr;
    for (const Work* at = &work; at != nullptr && slice == nullptr;) {
      const auto [known, is_new] = last_slices_.try_emplace(at, nullptr);
      if (!is_new) {
        slice = known->second;
        break;
      }
      passed.push_back(at);
      slice = at->is_ended_from_outside() ? at->ended.within : at->slice;
      at = History::last_to_end(at->parts.empty() ? at->after : at->parts, at->ended.time);
    }
    for (const Work* const each : passed) last_slices_[each] = slice;
    return slice;
  }

  std::string new_id() { return R"(,"id":)" + std::to_string(++ids_); }

  // Viewers take thread 0 for the kernel's idle task, and thread 1 here for the process.
  void add(char phase, const History::Lane& lane, History::Time time, const std::string& fields) {
    json_ += std::string{",\n{\"ph\":\""} + phase + R"(","pid":1,"tid":)" +
             std::to_string(lane.number + 2) + R"(,"ts":)" + json_time(time) + ',' + fields + '}';
  }

  std::string json_;
  std::size_t ids_ = 0;
  std::unordered_map<const Work*, const Slice*> last_slices_;
};

}  // namespace

std::string trace_of(const History& history) { return TraceWriter{history}.take(); }

}  // namespace takt::detail
