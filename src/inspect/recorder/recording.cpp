#include "inspect/recorder/recording.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "core/runtime.hpp"
#include "inspect/thread_name.hpp"

namespace takt::detail {

// The end is fixed first, so that nothing is kept whose cause was too late for an earlier copy.
Recording::Recording(Runtime& runtime, Ticks since)
    : begin(since), end(ticks()), time(runtime.trace_control().tick_rate()) {
  runtime.contexts().for_each([this](Context& context) {
    std::unique_lock lock{context.trace.ring_lock};
    const std::shared_ptr<const TraceRing<Record>> tape = context.trace.ring;
    lock.unlock();
    if (tape == nullptr) return;
    TraceRing<Record>::Copy copy = tape->copy();
    if (!copy.is_whole) begin = std::max(begin, copy.items.empty() ? end : copy.items.front().time);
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
