#include "activity.hpp"

#include <algorithm>

namespace crowd {
namespace {

bool is_open(const Activity::Bar& bar) { return bar.end == Activity::Clock::time_point::max(); }

}  // namespace

std::vector<Activity::Row> Activity::take() {
  std::vector<Row> rows;
  const std::scoped_lock lock{mutex_};
  for (auto& [id, row] : rows_) {
    rows.push_back(row);
    std::erase_if(row.bars, [](const Bar& bar) { return !is_open(bar); });
  }
  std::ranges::sort(rows, {}, [](const Row& row) { return row.thread.index; });
  return rows;
}

void Activity::on_thread_join(const takt::ThreadInfo& thread) noexcept {
  const std::scoped_lock lock{mutex_};
  if (thread.role != takt::ThreadRole::timer) rows_[std::this_thread::get_id()].thread = thread;
}

void Activity::on_thread_leave(const takt::ThreadInfo& thread) noexcept {
  const std::scoped_lock lock{mutex_};
  std::erase_if(rows_,
                [&](const auto& entry) { return entry.second.thread.index == thread.index; });
}

void Activity::on_span_begin(const takt::Span& span) noexcept {
  const std::scoped_lock lock{mutex_};
  const auto row = rows_.find(std::this_thread::get_id());
  if (row != rows_.end()) row->second.bars.push_back({span, Clock::now()});
}

// Spans nest, so the one that ends is the last that is open.
void Activity::on_span_end(const takt::Span& /*span*/) noexcept {
  const std::scoped_lock lock{mutex_};
  const auto row = rows_.find(std::this_thread::get_id());
  if (row == rows_.end()) return;
  std::vector<Bar>& bars = row->second.bars;
  const auto bar = std::ranges::find_if(bars.rbegin(), bars.rend(), is_open);
  if (bar != bars.rend()) bar->end = Clock::now();
}

}  // namespace crowd
