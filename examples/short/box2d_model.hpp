#pragma once

// Stands in for Box2D 3.1. It uses a host's task callbacks in the ways that Box2D does, and checks
// what Box2D relies on.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): these are Box2D's names
using b2TaskCallback = void(int begin, int end, std::uint32_t worker, void* task_context);
using b2EnqueueTaskCallback = void*(b2TaskCallback* task, int count, int min_range,
                                    void* task_context, void* user_context);
using b2FinishTaskCallback = void(void* user_task, void* user_context);

struct b2WorldDef {
  int workerCount = 1;
  b2EnqueueTaskCallback* enqueueTask = nullptr;
  b2FinishTaskCallback* finishTask = nullptr;
  void* userTaskContext = nullptr;
};
// NOLINTEND(readability-identifier-naming)

class Box2dModel {
 public:
  explicit Box2dModel(const b2WorldDef& def)
      : def_(def), users_(static_cast<std::size_t>(def.workerCount)) {}

  /// Gives whether the host has kept to the contract so far.
  bool step() {
    ++steps_;
    // One task stays outstanding while others come and go, so they must not share worker indices.
    void* const rebuild = enqueue<&Box2dModel::rebuild_tree>(1, 1);
    finish(enqueue<&Box2dModel::collide>(static_cast<int>(contacts_.size()), 64));

    // The solver is a task for each worker. All but the first spin until the first has ended.
    solved_ = false;
    std::vector<void*> solvers{enqueue<&Box2dModel::lead_solver>(1, 1)};
    for (int i = 1; i < def_.workerCount; ++i) {
      solvers.push_back(enqueue<&Box2dModel::help_solver>(1, 1));
    }
    for (void* solver : solvers) finish(solver);
    finish(rebuild);

    return !bad_index_ && solved_ && rebuilds_ == steps_ &&
           std::ranges::all_of(contacts_, [&](int visits) { return visits == steps_; });
  }

 private:
  void rebuild_tree(int) { ++rebuilds_; }
  void collide(int contact) { ++contacts_[static_cast<std::size_t>(contact)]; }
  void lead_solver(int) { solved_ = true; }
  void help_solver(int) {
    while (!solved_) std::this_thread::yield();
  }

  template <void (Box2dModel::*Item)(int)>
  void* enqueue(int count, int min_range) {
    const auto task = [](int begin, int end, std::uint32_t worker, void* context) {
      Box2dModel& self = *static_cast<Box2dModel*>(context);
      if (++self.users_.at(worker) != 1) self.bad_index_ = true;
      std::this_thread::yield();  // Lets a clash show, however few CPUs there are.
      for (int i = begin; i < end; ++i) (self.*Item)(i);
      --self.users_.at(worker);
    };
    return def_.enqueueTask(task, count, min_range, this, def_.userTaskContext);
  }

  void finish(void* task) const { def_.finishTask(task, def_.userTaskContext); }

  b2WorldDef def_;
  std::vector<std::atomic<int>> users_;  // How many threads are using each worker index.
  std::atomic<bool> bad_index_ = false;
  std::atomic<bool> solved_ = false;
  std::vector<int> contacts_ = std::vector<int>(1000);
  int rebuilds_ = 0;
  int steps_ = 0;
};
