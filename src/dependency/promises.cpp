#include "dependency/promises.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/probe.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "dependency/needs.hpp"
#include "dependency/submit.hpp"
#include "takt/promise.hpp"
#include "task/titles.hpp"

namespace takt::detail {
namespace {

bool is_depended_on(Node& node) noexcept {
  return node.successors().newest() != nullptr || node.state().load().has_waiters();
}

}  // namespace

KeptFrames::~KeptFrames() {
  for (const std::coroutine_handle<> frame : frames_) frame.destroy();
}

void KeptFrames::add(std::coroutine_handle<> frame) noexcept {
  const std::lock_guard lock{mutex_};
  static_cast<void>(guarded([&] { frames_.push_back(frame); }));
}

PromiseState::PromiseState(Node& node, Context& context, ResultType type)
    : node_(&node),
      promises_(context.runtime.services().promises),
      destroy_(type.destroy),
      result_(type.size != 0 ? context.heap.allocate(type.size, type.alignment) : nullptr) {}

void PromiseState::dispose() noexcept {
  if (!has_result_) destroy_result();
  const std::lock_guard lock{promises_->mutex_};
  promises_->pending_.remove(*this);
}

void PromiseState::destroy_result() noexcept {
  if (has_result_ && destroy_ != nullptr) destroy_(result_);
  if (result_ != nullptr) Heap::free(nullptr, result_);
}

bool PromiseState::claim(std::shared_ptr<KeptFrames> frames) noexcept {
  const std::lock_guard lock{lock_};
  if (std::exchange(is_claimed_, true)) return false;
  frames_ = std::move(frames);
  return true;
}

void PromiseState::let_frames_go() noexcept {
  std::shared_ptr<KeptFrames> frames;
  const std::lock_guard lock{lock_};
  frames.swap(frames_);
}

// It enters the scheduler before it claims the task, so that shutdown waits for the task to end.
bool PromiseState::settle(FunctionRef<std::exception_ptr(std::byte*)> construct) {
  const OnExit last{[this] { let_frames_go(); }};
  const HandleScope visit{*node_};
  if (visit.context() == nullptr || !claim()) return false;
  std::exception_ptr error;
  if (std::exception_ptr thrown = guarded([&] { error = construct(result_); }))
    error = std::move(thrown);
  if (error) {
    end_unstarted(*visit.context(), *node_, is_cancellation(error) ? nullptr : std::move(error));
  } else {
    has_result_ = true;
    node_->discard_body();
    end_node(*visit.context(), *node_, Status::done);
  }
  visit.context()->yield_point();
  return true;
}

void PromiseState::drop_copy() noexcept {
  if (copies_.fetch_sub(1, seq_cst) != 1) return;
  const auto handle = Access::adopt<Task<>>(node_);
  // After `exit` from a task, a waiter that was released might return from `main` and exit again.
  if (this_thread.is_exiting) return;
  // It throws only in the child of a fork, where nobody is left to release.
  static_cast<void>(guarded([this] {
    if (node_->status() != Status::pending) return;
    const HandleScope visit{*node_};
    if (visit.context() == nullptr || !claim()) return;
    abandonment_.run(*visit.context(), *node_,
                     [](Context& context, Node& node) noexcept { end_unstarted(context, node); });
  }));
  let_frames_go();
}

void PromiseState::cut_off(Context& context, std::shared_ptr<KeptFrames> frames) noexcept {
  static_cast<void>(node_->state().ask_to_stop());
  if (claim(std::move(frames))) end_unstarted(context, *node_);
}

Node& Promises::make(Context& context, Label label, ResultType type) {
  auto& state =
      make_with_payload<PromiseState>(context, Job::Kind::promise, label, {}, 1, context, type);
  Node& node = state.node();
  node.state().reset(node.state().load().in(Phase::running));
  record_submitted(context, node);
  node.release(&context.heap);  // nothing starts a promise
  {
    const std::lock_guard lock{mutex_};
    pending_.add(state);
  }
  if (context.runtime.is_closed()) state.cut_off(context, nullptr);
  return node;
}

bool Promises::ask_all_to_cancel() noexcept {
  const std::lock_guard lock{mutex_};
  bool is_awaited = false;
  for (PromiseState* at = pending_.newest(); at != nullptr;
       at = LinkedList<PromiseState>::older(*at)) {
    static_cast<void>(at->node().state().ask_to_stop());
    is_awaited = is_awaited || is_depended_on(at->node());
  }
  return is_awaited;
}

bool Promises::cut_off_all(Context& context) noexcept {
  for (bool any = false;; any = true) {
    std::shared_ptr<KeptFrames> frames;
    std::unique_lock lock{mutex_};
    PromiseState* const state = pending_.newest();
    if (state == nullptr) return any;
    pending_.remove(*state);
    const NodeRef node = retain(state->node());
    if (is_depended_on(*node)) {
      frames = kept_frames_.lock();
      retry_without_memory([&] {
        if (frames == nullptr)
          frames = std::make_shared<KeptFrames>(context.runtime.hooks().keep_state());
      });
      kept_frames_ = frames;
    }
    lock.unlock();
    state->cut_off(context, std::move(frames));
  }
}

std::shared_ptr<KeptFrames> Promises::kept_frames() noexcept {
  const std::lock_guard lock{mutex_};
  return kept_frames_.lock();
}

PromiseCore::PromiseCore(Runtime& runtime, Label label, ResultType type)
    : node_(&runtime.services().promises->make(runtime.context(), label, type)) {}

PromiseCore::PromiseCore(const PromiseCore& other) noexcept : node_(other.node_) {
  if (node_ != nullptr) PromiseState::of(*node_).add_copy();
}

PromiseCore::~PromiseCore() {
  if (node_ != nullptr) PromiseState::of(*node_).drop_copy();
}

Node& PromiseCore::node() const {
  if (node_ == nullptr) raise("a Promise was used after it had been moved from");
  return *node_;
}

Node* PromiseCore::new_handle(bool is_reader) const {
  if (is_reader && !PromiseState::of(node()).readers().add()) {
    raise("Promise::task was called after a temporary handle had taken the value of " +
          quoted_ended_node(node()) + ". Keep the first Task in a variable");
  }
  copy_handle(node());
  return node_;
}

bool PromiseCore::settle(FunctionRef<std::exception_ptr(std::byte*)> construct) const {
  // A waiter may destroy this very object as soon as the task has ended.
  const auto handle = Access::adopt<Task<>>(new_handle(false));
  return PromiseState::of(*node_).settle(construct);
}

bool PromiseCore::fail(std::exception_ptr error) const {
  if (!error) raise("Promise::set_exception was given a null exception_ptr");
  return settle([&error](std::byte*) { return std::move(error); });
}

bool PromiseCore::cancel_requested() const {
  Node& own = node();
  if (this_thread.takes_turns) [[unlikely]] {  // a thread that polls must let the others run
    if (const HandleScope visit{own}; visit.context() != nullptr) visit.context()->yield_point();
  }
  return own.state().load().is_asked_to_stop();
}

}  // namespace takt::detail
