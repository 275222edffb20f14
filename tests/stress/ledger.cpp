#include "stress/ledger.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>

namespace takt::test {
namespace {

bool may_fail(Record* record);

bool may_be_skipped(const Record& record) {
  return record.cancelled || (record.owner != nullptr && record.owner->cancelled) ||
         std::ranges::any_of(record.after, may_fail);
}

bool may_fail(Record* record) {
  if (!record->may_fail) {
    record->may_fail =
        record->throws || may_be_skipped(*record) || std::ranges::any_of(record->parts, may_fail);
  }
  return *record->may_fail;
}

}  // namespace

Ledger::~Ledger() {
  for (const Sheet* sheet = newest_; sheet != nullptr;) delete std::exchange(sheet, sheet->older);
}

Ledger::Page& Ledger::new_page() {
  auto* const sheet = new Sheet;
  sheet->older = newest_.exchange(sheet, relaxed);
  return sheet->page;
}

void Ledger::require(bool holds, const char* promise) const {
  if (holds) return;
  std::cerr << "The program of seed " << seed_ << " broke a promise: " << promise << '\n';
  std::abort();
}

void Ledger::note_body(Record& record) {
  record.has_body = true;
  live_bodies_.fetch_add(1, relaxed);
}

void Ledger::note_start(Record& record) {
  require(record.started == 0 && !record.destroyed, "a task runs at most once");
  record.started = starts_.fetch_add(1, relaxed) + 1;
  for (const Record* prerequisite : record.after) require_finished(*prerequisite);
}

void Ledger::note_destruction(Record& record) {
  require(!std::exchange(record.destroyed, true), "a callable is destroyed once");
  live_bodies_.fetch_sub(1, relaxed);
}

void Ledger::require_finished(const Record& record) const {
  require(!record.has_body || (record.started != 0 && record.destroyed && !record.throws),
          "a task is done only once it has run and its callable is destroyed");
  for (const Record* part : record.parts) require_finished(*part);
}

void Ledger::audit(bool cut_short) {
  for (Sheet* sheet = newest_; sheet != nullptr; sheet = sheet->older) {
    for (Record& record : sheet->page) audit(record, cut_short);
  }
}

void Ledger::audit(Record& record, bool cut_short) const {
  const bool ran = record.started != 0;
  if (record.has_body) {
    require(record.destroyed, "no callable is leaked");
    require(ran || cut_short || may_be_skipped(record), "a task runs unless something stops it");
  }
  if (ran && record.follows != nullptr && !record.overtakes && !record.follows->overtakes) {
    require(record.follows->started < record.started, "a queue keeps its order");
  }
  if (!record.handle) return;
  const Status status = record.handle->status();
  require(status != Status::pending, "shutdown ends every task");
  require(status == Status::done || cut_short || may_fail(&record), "no task fails without cause");
  require(!(ran && record.throws) || status == Status::failed, "a task that throws has failed");
  if (status == Status::done) require_finished(record);
  record.handle.reset();
}

}  // namespace takt::test
