#include "recorder/recording.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <utility>

#include "core/runtime.hpp"
#include "inspect/thread_name.hpp"
#include "task/event_names.hpp"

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

// The texts of the copy are in `names`.
TraceRing<Record>::Copy copy_with_names(const TraceRing<Record>& ring, RecordedNames& recorded,
                                        NameSet& names) {
  // The thread's first name may come with the very records that are being copied.
  std::shared_ptr<const RecordedNames::Generation> kept = recorded.keep();
  TraceRing<Record>::Copy copy = ring.copy();
  if (kept == nullptr) {
    kept = recorded.keep();
    if (kept != nullptr) copy = ring.copy();
  }

  std::unordered_map<const char*, const char*> own{{delay_name.data(), delay_name.data()}};
  for (Record& record : copy.items) {
    if (record.text == nullptr) continue;
    const char*& text = own[record.text];
    if (text == nullptr) text = names.intern(record.text);
    record.text = text;
  }
  return copy;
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
    TraceRing<Record>::Copy copy = copy_with_names(*ring, context.trace.names, *names);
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
