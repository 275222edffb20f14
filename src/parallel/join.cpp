#include "takt/detail/fork.hpp"

#include <exception>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "exec/execute.hpp"
#include "parallel/await_helpers.hpp"

namespace takt::detail {
namespace {

// The second half of a join. It stays on the caller's stack, and is called directly unless stolen.
class Branch : public RawJob {
 public:
  Branch(Context& owner, const FunctionRef<void()>& fn) noexcept
      : RawJob(&run_stolen, Label{"join", owner.fork_priority}),
        fn_(&fn),
        owner_(&owner),
        forks_(&owner.run_queues.forks(owner.fork_priority)),
        origin_(owner.activation) {}

  TAKT_FAST_PATH void offer() {
    forks_->push_private(this, [](Job& job) {
      Context& owner = *static_cast<Branch&>(job).owner_;
      owner.runtime.announce_fork(job.priority());
      owner.yield_point();
    });
  }

  [[nodiscard]] bool take_back_if_private() noexcept { return forks_->pop_if_private(this); }
  [[nodiscard]] bool take_back() noexcept { return forks_->pop() != nullptr; }

  TAKT_SLOW_PATH bool take_back_or_await() {
    if (take_back()) return true;
    rethrow_if(await());
    return false;
  }

  [[nodiscard]] std::exception_ptr run_here() const noexcept { return guarded(*fn_); }

  // While its thief works on it, the owner takes the branches that it forks there.
  TAKT_SLOW_PATH std::exception_ptr await() noexcept {
    await_helpers(
        *owner_, *this, [this] { return done_.load(acquire); },  // pairs with `run_stolen`
        [this] { return help_thief(); });
    return std::exchange(error_, nullptr);
  }

 private:
  static void run_stolen(Context& context, RawJob& raw_job, Handoff /*handoff*/) noexcept {
    auto& branch = static_cast<Branch&>(raw_job);
    Context& owner = *branch.owner_;
    branch.thief_.store(&context, release);  // pairs with `help_thief`
    {
      const Activation activation{context, branch, branch.origin_};
      const Probe probe = activation.show();
      branch.error_ = guarded(*branch.fn_);
    }
    branch.done_.store(true, release);  // pairs with `await`; the branch may be gone at once
    owner.parker.unpark();
  }

  bool help_thief() noexcept {
    Context* const thief = thief_.load(acquire);  // pairs with `run_stolen`
    if (thief == nullptr) return false;
    Job* const job = thief->run_queues.forks(priority()).steal_if([this](Job& fork) {
      return is_ancestor_of(fork);
    });
    if (job == nullptr) return false;
    const EntryScope entry{*owner_};
    return run_job(*owner_, *job);
  }

  // The joins that `fork` descends from cannot return while it is in a frozen deque.
  [[nodiscard]] bool is_ancestor_of(Job& fork) const noexcept {
    if (!static_cast<RawJob&>(fork).does(&run_stolen)) return false;
    for (const Activation* at = static_cast<Branch&>(fork).origin_; at != nullptr;
         at = at->origin()) {
      if (&at->job() == this) return true;
    }
    return false;
  }

  const FunctionRef<void()>* fn_;
  Context* owner_;
  JobDeque* forks_;
  Activation* origin_;
  Atomic<Context*> thief_{nullptr};
  std::exception_ptr error_;  // `await` empties it, so a branch needs no destructor
  Atomic<bool> done_{false};
};

}  // namespace

// NOLINTNEXTLINE(*-member-init): the branch is constructed in it
Fork::Fork(Runtime& runtime, FunctionRef<void()> second) : second_(second) {
  static_assert(sizeof(Branch) <= sizeof(branch_));
  (::new (branch_.data()) Branch(runtime.context(), second_))->offer();
}

bool Fork::take_back() {
  auto& branch = stored<Branch>(branch_.data());
  return branch.take_back_if_private() || branch.take_back_or_await();
}

void Fork::finish_anyway() noexcept {
  auto& branch = stored<Branch>(branch_.data());
  static_cast<void>(branch.take_back() ? branch.run_here() : branch.await());
}

}  // namespace takt::detail
