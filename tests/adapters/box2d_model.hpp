#pragma once

// Stands in for Box2D 3.1 and 3.2. It uses a host's task callbacks in the ways that Box2D does, and
// checks what Box2D relies on.

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <thread>

namespace takt::test {

// NOLINTBEGIN(readability-identifier-naming): these are Box2D's names
struct WorldDef31 {
  using Callback = void(int begin, int end, std::uint32_t worker, void* context);
  int workerCount = 1;
  void* (*enqueueTask)(Callback*, int count, int min_range, void* context, void* user) = nullptr;
  void (*finishTask)(void* handle, void* user) = nullptr;
  void* userTaskContext = nullptr;
};

struct WorldDef32 {
  using Callback = void(void* context);
  int workerCount = 1;
  void* (*enqueueTask)(Callback*, void* context, void* user) = nullptr;
  void (*finishTask)(void* handle, void* user) = nullptr;
  void* userTaskContext = nullptr;
};
// NOLINTEND(readability-identifier-naming)

/// Queues `task()` as a single task. It must last until it has been finished.
template <class F>
void* enqueue(const WorldDef31& def, F& task) {
  const auto call = [](int, int, std::uint32_t, void* context) { (*static_cast<F*>(context))(); };
  return def.enqueueTask(call, 1, 1, &task, def.userTaskContext);
}
template <class F>
void* enqueue(const WorldDef32& def, F& task) {
  const auto call = [](void* context) { (*static_cast<F*>(context))(); };
  return def.enqueueTask(call, &task, def.userTaskContext);
}

void finish(const auto& def, void* handle) {
  if (handle != nullptr) def.finishTask(handle, def.userTaskContext);
}

/// A world whose steps allocate nothing.
template <class Def>
class Box2dModel {
 public:
  explicit Box2dModel(const Def& def)
      : def_(def), workers_(std::min(def.workerCount, static_cast<int>(max_workers))) {}

  /// Gives whether the host has kept to the contract so far.
  bool step() {
    ++steps_;
    // One task stays outstanding while others come and go.
    void* const rebuild = start<&Box2dModel::rebuild_tree>();
    collide();
    solve();
    finish(def_, rebuild);
    return !is_broken_ && rebuilds_ == steps_ && solves_ == steps_ &&
           std::ranges::all_of(contacts_, [&](int visits) { return visits == steps_; });
  }

 private:
  static constexpr bool is_31 = std::same_as<Def, WorldDef31>;
  static constexpr std::size_t max_workers = is_31 ? 64 : 32;
  static constexpr int contact_count = 1000;
  static constexpr int min_range = 64;

  void collide() {
    if constexpr (is_31) {
      finish(def_, start_range<&Box2dModel::visit_contact>(contact_count, min_range));
    } else {
      next_contact_ = 0;
      std::array<void*, max_workers> handles{};
      for (void*& handle : first_workers(handles)) handle = start<&Box2dModel::claim_contacts>();
      for (void* handle : handles) finish(def_, handle);
    }
  }

  // The solver is a task for each worker. All but the first spin until the first has ended.
  void solve() {
    has_leader_ = false;
    is_solved_ = false;
    void* const split = start<&Box2dModel::split_island>();
    std::array<void*, max_workers> handles{start<&Box2dModel::lead_solver>()};
    for (void*& handle : first_workers(handles).subspan(1)) {
      handle = start<&Box2dModel::help_solver>();
    }
    if constexpr (is_31) {
      finish(def_, split);
    } else {
      lead_solver(0);  // The caller competes with the first task.
    }
    for (void* handle : handles) finish(def_, handle);
    if constexpr (!is_31) finish(def_, split);
    if (splits_ != steps_) is_broken_ = true;
  }

  void rebuild_tree(int) { ++rebuilds_; }
  void split_island(int) { ++splits_; }
  void visit_contact(int contact) { ++contacts_.at(static_cast<std::size_t>(contact)); }
  void claim_contacts(int) {
    for (int i = next_contact_++; i < contact_count; i = next_contact_++) visit_contact(i);
  }
  void lead_solver(int) {
    if (has_leader_.exchange(true)) return;
    ++solves_;
    is_solved_ = true;
  }
  void help_solver(int) {
    while (!is_solved_) std::this_thread::yield();
  }

  std::span<void*> first_workers(std::span<void*> handles) const {
    return handles.first(static_cast<std::size_t>(workers_));
  }

  template <void (Box2dModel::*Item)(int)>
  void* start() {
    if constexpr (is_31) {
      return start_range<Item>(1, 1);
    } else {
      const auto task = [](void* context) { (static_cast<Box2dModel*>(context)->*Item)(0); };
      return def_.enqueueTask(task, this, def_.userTaskContext);
    }
  }

  template <void (Box2dModel::*Item)(int)>
  void* start_range(int count, int range) {
    const auto task = [](int begin, int end, std::uint32_t worker, void* context) {
      Box2dModel& self = *static_cast<Box2dModel*>(context);
      std::atomic<int>& users = self.users_.at(worker);
      if (++users != 1 || static_cast<int>(worker) >= self.workers_) self.is_broken_ = true;
      for (int i = begin; i < end; ++i) (self.*Item)(i);
      --users;
    };
    return def_.enqueueTask(task, count, range, this, def_.userTaskContext);
  }

  Def def_;
  int workers_;
  std::array<std::atomic<int>, max_workers> users_{};  // How many threads have each worker index.
  std::atomic<bool> is_broken_ = false;
  std::atomic<bool> has_leader_ = false;
  std::atomic<bool> is_solved_ = false;
  std::atomic<int> next_contact_ = 0;

  // These are plain, so that ThreadSanitizer reports a task that ends after its `finish`.
  std::array<int, contact_count> contacts_{};
  int rebuilds_ = 0;
  int splits_ = 0;
  int solves_ = 0;
  int steps_ = 0;
};

}  // namespace takt::test
