#include "takt/join.hpp"

#include <exception>

#include "parallel/await_helpers.hpp"
#include "runtime/activation.hpp"
#include "runtime/errors.hpp"
#include "runtime/execute.hpp"
#include "runtime/presence.hpp"
#include "runtime/runtime.hpp"

namespace takt::detail {
namespace {

// The second half of a join. It stays on the caller's stack, and is called directly unless stolen.
class Branch : public Piece {
 public:
  Branch(Context& owner, FunctionRef<void()> fn) noexcept
      : Piece(&run_stolen, {.priority = owner.fork_priority}),
        fn_(fn),
        owner_(&owner),
        origin_(owner.activation) {}

  // While its thief works on it, the owner takes the branches that it forks there.
  std::exception_ptr await() noexcept {
    await_helpers(
        *owner_, [this] { return done_.load(acquire); },  // pairs with `run_stolen`
        [this] { return help_thief(); });
    return std::move(error_);
  }

 private:
  static void run_stolen(Context& context, Piece& piece, Handoff /*handoff*/) noexcept {
    auto& branch = static_cast<Branch&>(piece);
    Context& owner = *branch.owner_;
    branch.thief_.store(&context, release);  // pairs with `help_thief`
    {
      const Activation activation{context, branch, branch.origin_};
      branch.error_ = guarded(branch.fn_);
    }
    branch.done_.store(true, release);  // pairs with `await`; the branch may be gone at once
    owner.parker.unpark();
  }

  bool help_thief() noexcept {
    Context* const thief = thief_.load(acquire);  // pairs with `run_stolen`
    if (thief == nullptr) return false;
    Job* const job =
        thief->lanes.forks(priority()).steal_if([this](Job& fork) { return is_ancestor_of(fork); });
    if (job == nullptr) return false;
    const Presence presence{*owner_};
    return run_job(*owner_, *job);
  }

  // The joins that `fork` descends from cannot return while it is in a frozen deque.
  [[nodiscard]] bool is_ancestor_of(Job& fork) const noexcept {
    if (!static_cast<Piece&>(fork).does(&run_stolen)) return false;
    for (const Activation* at = static_cast<Branch&>(fork).origin_; at != nullptr;
         at = at->origin()) {
      if (&at->job() == this) return true;
    }
    return false;
  }

  FunctionRef<void()> fn_;
  Context* owner_;
  Activation* origin_;
  Atomic<Context*> thief_{nullptr};
  std::exception_ptr error_;
  Atomic<bool> done_{false};
};

}  // namespace

void join(Runtime& runtime, FunctionRef<void()> first, FunctionRef<void()> second) {
  Context& context = runtime.context();
  Branch branch{context, second};
  JobDeque& forks = context.lanes.forks(context.fork_priority);
  forks.reserve();
  forks.push(&branch);
  runtime.announce_fork(context.fork_priority);

  const std::exception_ptr error = guarded(first);
  const bool stolen = forks.pop() == nullptr;
  if (!stolen && !error) [[likely]] {
    return second();
  }
  const std::exception_ptr second_error = stolen ? branch.await() : guarded(second);
  rethrow_if(error ? error : second_error);
}

}  // namespace takt::detail
