#include "pool/blocking_pool.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/probe.hpp"
#include "core/sleep.hpp"
#include "dependency/submit.hpp"
#include "exec/execute.hpp"
#include "exec/managed_thread.hpp"
#include "takt/launch_blocking.hpp"

namespace takt::detail {

class BlockingPool::Slot final : public ManagedThread::Work {
 public:
  Slot(BlockingPool& pool, int number)
      : thread(*pool.runtime_,
               {.name = "takt-block-" + std::to_string(number),
                .role = ThreadRole::blocking,
                .index = pool.first_index_ + number},
               *this),
        pool_(&pool) {}
  ~Slot() = default;

  ManagedThread thread;
  // Under the pool's mutex.
  Node* task = nullptr;
  bool is_leaving = false;

 private:
  void run() noexcept override {
    Context& context = thread.context();
    while (Node* const next = pool_->await_task(*this)) {
      run_claimed(context, *next);
      context.flush_decrements();
      pool_->note_idle(*this);
      next->release(&context.heap);
    }
  }
  void tear_down() noexcept override { pool_->note_ended(*this); }

  BlockingPool* pool_;
};

BlockingPool::BlockingPool(Runtime& runtime, int first_index)
    : runtime_(&runtime), first_index_(first_index) {}

BlockingPool::~BlockingPool() = default;

bool BlockingPool::start(Node& task) {
  std::unique_lock lock{mutex_};
  await_thread_that_is_nearly_free(lock);
  if (runtime_->is_closed()) return false;
  if (idle_.empty()) {
    start_thread(task);
  } else {
    Slot& slot = *idle_.back();
    idle_.pop_back();
    slot.task = &task;
    slot.thread.context().parker.unpark();
  }
  return true;
}

// Whoever has waited for a task can launch the next before that task's thread is back. Each such
// launch would add a thread, and at the cap it would fail.
void BlockingPool::await_thread_that_is_nearly_free(std::unique_lock<std::mutex>& lock) {
  constexpr std::chrono::seconds patience_at_cap{1};
  const auto is_nearly_free = [this](const std::unique_ptr<Slot>& slot) {
    if (slot->task == nullptr) return slot->is_leaving && is_full();
    return slot->task->status() != Status::pending && &slot->thread.context() != this_thread.home;
  };
  const os::Deadline began = os::Clock::now();
  while (idle_.empty() && std::ranges::any_of(slots_, is_nearly_free) &&
         os::Clock::now() - began <
             (is_full() ? patience_at_cap : tuning::wait_for_blocking_thread)) {
    lock.unlock();
    os::yield_to_any_priority();
    lock.lock();
  }
}

bool BlockingPool::is_full() const noexcept {
  return vacant_.empty() && std::cmp_equal(slots_.size(), runtime_->config().max_blocking);
}

void BlockingPool::start_thread(Node& task) {
  if (is_full()) {
    raise("launch_blocking cannot start another task: the cap of " + std::to_string(slots_.size()) +
          " at once (Config::max_blocking) has been reached");
  }
  if (vacant_.empty()) {
    for (std::vector<Slot*>* list : {&idle_, &vacant_}) list->reserve(2 * slots_.capacity() + 1);
    slots_.push_back(std::make_unique<Slot>(*this, static_cast<int>(slots_.size())));
    vacant_.push_back(slots_.back().get());
  }
  Slot& slot = *vacant_.back();
  if (unjoined_ == &slot) std::exchange(unjoined_, nullptr)->thread.join();
  slot.thread.start();
  vacant_.pop_back();
  slot.task = &task;
}

Node* BlockingPool::await_task(Slot& slot) noexcept {
  const os::Deadline deadline = os::Clock::now() + tuning::blocking_idle_time;
  for (;; sleep(slot.thread.context(), deadline)) {
    const std::lock_guard lock{mutex_};
    if (slot.task != nullptr) return slot.task;
    if (runtime_->is_closed() || os::Clock::now() >= deadline) {
      std::erase(idle_, &slot);
      slot.is_leaving = true;
      return nullptr;
    }
  }
}

void BlockingPool::note_idle(Slot& slot) noexcept {
  const std::lock_guard lock{mutex_};
  slot.task = nullptr;
  idle_.push_back(&slot);
}

// Each thread that ends joins the one before, so at most one stack is left over.
void BlockingPool::note_ended(Slot& slot) noexcept {
  const std::lock_guard lock{mutex_};
  if (runtime_->is_closed()) return;
  if (Slot* const earlier = std::exchange(unjoined_, &slot)) earlier->thread.join();
  slot.is_leaving = false;
  vacant_.push_back(&slot);
}

void BlockingPool::join() noexcept {
  {
    const std::lock_guard lock{mutex_};  // after this, nobody starts or joins another
  }
  for (const auto& slot : slots_) slot->thread.context().parker.unpark();
  for (const auto& slot : slots_) slot->thread.join();
}

// The task is claimed from the start, so that no waiter runs it.
Node* launch_blocking(Runtime& runtime, Label label, Body body) {
  Context& context = runtime.context();
  const Probe probe{context, Mark::submitted};
  const Admission admission = runtime.shutdown().admits(context, label.priority);
  Node& node = make_node(context, Job::Kind::task, label, {}, body, 1, nullptr);
  node.state().reset(node.state().load().in(Phase::running));
  record_submitted(context, node);
  if (admission == Admission::late) record_late(context, node);

  OnExit undo{[&] {
    node.discard_body();
    free_bare_node(context, node);
  }};
  const bool has_started =
      admission != Admission::refused && runtime.services().blocking_pool->start(node);
  undo.dismiss();
  if (!has_started) submit_if(context, Admission::refused, node);
  return &node;
}

}  // namespace takt::detail
