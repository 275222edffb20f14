#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <optional>
#include <takt/task.hpp>
#include <vector>

namespace takt::test {

/// What a random program knows of one task. Its plain fields pass between threads through takt
/// alone, so ThreadSanitizer reports any edge that takt fails to make.
struct Record {
  // Set before it is submitted.
  std::vector<Record*> after;       // its prerequisites
  const Record* follows = nullptr;  // the task before it in an ordered queue
  const Record* owner = nullptr;    // the group, graph run or coroutine that can cancel it
  bool has_body = false;
  bool throws = false;

  // Set by its body.
  std::vector<Record*> parts;  // what must end before it does
  std::uint64_t started = 0;   // a place in the order of all starts, from 1
  bool destroyed = false;

  // Set by the actor that made it.
  bool cancelled = false;
  bool overtakes = false;  // `set_priority` may have moved it in its queue
  std::optional<Task<>> handle;

  std::optional<bool> may_fail;  // for the audit
};

/// The records of one random program, and the rules that they must obey.
class Ledger {
 public:
  /// One actor's records.
  using Page = std::deque<Record>;

  explicit Ledger(std::uint32_t seed) : seed_(seed) {}
  ~Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  [[nodiscard]] Page& new_page();
  void require(bool holds, const char* promise) const;

  void note_body(Record& record);
  void note_start(Record& record);
  void note_destruction(Record& record);
  /// Counts tasks that are too small to have a record each.
  void note_small_tasks(std::uint64_t count) { starts_.fetch_add(count, relaxed); }
  /// For whoever has seen the task of `record` done.
  void require_finished(const Record& record) const;

  [[nodiscard]] bool has_live_bodies() const { return live_bodies_.load(relaxed) != 0; }
  [[nodiscard]] std::uint64_t tasks_run() const { return starts_.load(relaxed); }

  /// After the scheduler has gone; it drops the handles. If it was `cut_short`, any task may have
  /// been cancelled.
  void audit(bool cut_short);

 private:
  // Anything stronger would order the tasks, and hide a race.
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  struct Sheet {
    Page page;
    Sheet* older = nullptr;
  };

  void audit(Record& record, bool cut_short) const;

  std::uint32_t seed_;
  std::atomic<Sheet*> newest_ = nullptr;
  std::atomic<std::uint64_t> starts_ = 0;
  std::atomic<int> live_bodies_ = 0;
};

}  // namespace takt::test
