#pragma once

// What is behind the handles that several files use. No handle's struct is ever defined.

#include <cstddef>
#include <span>
#include <utility>

#include "takt/after.hpp"
#include "takt/named_thread.hpp"
#include "takt/scheduler.hpp"
#include "takt/takt.h"

namespace takt::c {

inline Scheduler* scheduler_at(takt_scheduler* handle) noexcept {
  return reinterpret_cast<Scheduler*>(handle);
}
inline detail::Runtime& runtime_at(takt_scheduler* handle) noexcept {
  return detail::Access::impl(*scheduler_at(handle));
}
inline NamedThread* thread_at(takt_thread* handle) noexcept {
  return reinterpret_cast<NamedThread*>(handle);
}
inline detail::Node* node_at(takt_task* handle) noexcept {
  return reinterpret_cast<detail::Node*>(handle);
}
inline takt_task* handle_to(detail::Node* node) noexcept {
  return reinterpret_cast<takt_task*>(node);
}

/// Where a call from C was made is not known, and a place in this folder would mislead.
inline constexpr detail::Site unknown_site{};

/// A `Task` that is never destroyed, because the reference in it belongs to C.
class Borrowed {
 public:
  explicit Borrowed(Task<> task) noexcept : task_(std::move(task)) {}
  explicit Borrowed(takt_task* handle) noexcept
      : task_(detail::Access::adopt<Task<>>(node_at(handle))) {}
  ~Borrowed() {}  // NOLINT(*-use-equals-default): the union's would be deleted
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  const Task<>& operator*() const noexcept { return task_; }
  const Task<>* operator->() const noexcept { return &task_; }

 private:
  union {
    Task<> task_;  // NOLINT(*-identifier-naming): it is private to the class
  };
};

/// Hands the reference in `task` over to C. If C has not asked for it, it is dropped instead.
inline takt_task* hand_over(Task<> task, bool is_wanted = true) noexcept {
  return is_wanted ? handle_to(detail::node_of(*Borrowed{std::move(task)})) : nullptr;
}

/// An array of C's tasks, in the form that `after` gives.
class After : public detail::AfterTag {
 public:
  explicit After(std::span<takt_task* const> tasks) noexcept : tasks_(tasks) {}

  [[nodiscard]] std::size_t size() const noexcept { return tasks_.size(); }
  [[nodiscard]] detail::Node* node(std::size_t index) const noexcept {
    return node_at(tasks_[index]);
  }

 private:
  std::span<takt_task* const> tasks_;
};

}  // namespace takt::c
