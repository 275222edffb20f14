#pragma once

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "base/atomic.hpp"
#include "base/linked_list.hpp"
#include "dependency/nested_cancellation.hpp"
#include "sync/spin_lock.hpp"
#include "takt/detail/function_ref.hpp"
#include "task/payload.hpp"
#include "task/promise_readers.hpp"
#include "thread/context.hpp"
#include "thread/hooks.hpp"

namespace takt::detail {

class Promises;

/// The frames of coroutines that shutdown has cancelled while some outside operation may still be
/// writing to them. Each promise that shutdown gave up on has a share, and the last destroys them.
class KeptFrames {
 public:
  /// A frame's variables may need the scheduler's `state`.
  explicit KeptFrames(std::shared_ptr<Hooks> state) noexcept : state_(std::move(state)) {}
  ~KeptFrames();
  KeptFrames(const KeptFrames&) = delete;
  KeptFrames& operator=(const KeptFrames&) = delete;

  /// Without memory for that, the frame is never destroyed.
  void add(std::coroutine_handle<> frame) noexcept;

 private:
  std::shared_ptr<Hooks> state_;
  std::mutex mutex_;
  std::vector<std::coroutine_handle<>> frames_;
};

/// The payload of a promise's node. All copies of the `Promise` share one handle to that.
class PromiseState : public PromiseReaders, public LinkedList<PromiseState>::Link {
 public:
  PromiseState(Node& node, Context& context, ResultType type);

  static PromiseState& of(Node& node) noexcept { return Payload<PromiseState>::of(node); }

  [[nodiscard]] Node& node() const noexcept { return *node_; }
  [[nodiscard]] std::byte* result() const noexcept { return result_; }

  void dispose() noexcept;
  void destroy_result() noexcept;

  /// Ends the task with what `construct` makes or throws, or with the exception that it returns.
  /// False if the task had ended. The caller has a handle.
  bool settle(FunctionRef<std::exception_ptr(std::byte*)> construct);

  void add_copy() noexcept { copies_.fetch_add(1, seq_cst); }
  /// The last copy cancels the task, unless that has ended, and drops the handle.
  void drop_copy() noexcept;

  /// For shutdown: cancels the task, and keeps `frames` until the promise is settled or dropped.
  void cut_off(Context& context, std::shared_ptr<KeptFrames> frames) noexcept;

 private:
  /// Wins the right to end the task.
  [[nodiscard]] bool claim(std::shared_ptr<KeptFrames> frames = nullptr) noexcept;
  void let_frames_go() noexcept;

  Node* node_;
  Promises* promises_;
  void (*destroy_)(std::byte*) noexcept;
  std::byte* result_;
  bool has_result_ = false;
  Atomic<std::uint32_t> copies_{1};
  NestedCancellation abandonment_;

  SpinLock lock_;  // guards the rest
  bool is_claimed_ = false;
  std::shared_ptr<KeptFrames> frames_;
};

/// The promises that have not ended. "Promises" in src/api/README.md has what shutdown does to
/// them.
class Promises {
 public:
  /// A new promise's node, with its one handle.
  Node& make(Context& context, Label label, ResultType type);

  /// Asks every promise to cancel. True if some task or waiter depends on one of them.
  bool ask_all_to_cancel() noexcept;
  /// Cancels the task of every promise. False if there were none.
  bool cut_off_all(Context& context) noexcept;
  /// Null unless a promise that something depended on has been cut off, and is still not settled.
  [[nodiscard]] std::shared_ptr<KeptFrames> kept_frames() noexcept;

 private:
  friend PromiseState;

  std::mutex mutex_;  // guards the rest
  LinkedList<PromiseState> pending_;
  std::weak_ptr<KeptFrames> kept_frames_;
};

}  // namespace takt::detail
