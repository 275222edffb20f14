#include "inspect/recorder/recording.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "core/runtime.hpp"
#include "inspect/thread_name.hpp"

namespace takt::detail {
namespace {

bool has_only_other_frames(std::span<const Record> records, std::string_view name) {
  bool has_frames = false;
  for (const Record& record : records) {
    const Mark mark = record.tag.mark();
    if (mark != Mark::frame_began && mark != Mark::frame_ended && mark != Mark::frame_ended_late)
      continue;
    if (name == (record.text != nullptr ? record.text : unnamed_frame)) return false;
    has_frames = true;
  }
  return has_frames;
}

}  // namespace

// The end is fixed first, so that nothing is kept whose cause was too late for an earlier copy.
Recording::Recording(Runtime& runtime, Ticks since, std::string_view frame_name)
    : begin(since), end(ticks()), time(runtime.trace_control().tick_rate()) {
  runtime.contexts().for_each([&](Context& context) {
    std::unique_lock lock{context.trace.ring_lock};
    const std::shared_ptr<const TraceRing<Record>> ring = context.trace.ring;
    lock.unlock();
    if (ring == nullptr) return;
    TraceRing<Record>::Copy copy = ring->copy();
    if (!copy.is_whole && (frame_name.empty() || !has_only_other_frames(copy.items, frame_name)))
      begin = std::max(begin, copy.items.empty() ? end : copy.items.front().time);
    tracks.push_back({thread_name(context), std::move(copy.items)});
  });
  begin = std::min(begin, end);
  for (Track& track : tracks) {
    std::erase_if(track.records, [this](const Record& record) {
      return record.time < begin || record.time > end;
    });
  }
  for (ThreadInfo& thread : runtime.thread_registry().everyone())
    thread_names[thread.index] = std::move(thread.name);
}

}  // namespace takt::detail
