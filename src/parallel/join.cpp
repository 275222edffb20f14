#include "takt/detail/fork.hpp"

#include <exception>
#include <utility>

#include "base/errors.hpp"
#include "base/floating_point_mode.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "wait/wait.hpp"

namespace takt::detail {
namespace {

// The second half of a join. It stays on the caller's stack, and is called directly unless stolen.
class Branch : public ForkJob {
 public:
  Branch(Context& owner, const FunctionRef<void()>& fn)
      : ForkJob(&run_stolen, Label{"join", owner.scheduling.fork_priority},
                Activation::publish(owner)),
        fn_(&fn),
        owner_(&owner),
        forks_(&owner.run_queues.forks(owner.scheduling.fork_priority)) {}

  TAKT_FAST_PATH void offer() {
    forks_->push_private(this, [](Job& job) {
      const auto& branch = static_cast<Branch&>(job);
      Context& owner = *branch.owner_;
      announce_fork(owner, branch.origin(), job.priority());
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

  TAKT_SLOW_PATH std::exception_ptr await() noexcept {
    wait_for_helpers(*owner_, *this, 0,
                     [this] { return done_.load(acquire); });  // pairs with `run_stolen`
    return std::exchange(error_, nullptr);
  }

 private:
  static void run_stolen(Context& context, RawJob& raw_job, Handoff /*handoff*/) noexcept {
    auto& branch = static_cast<Branch&>(raw_job);
    Context& owner = *branch.owner_;

    {
      const Activation activation{context, branch};
      const Probe probe = activation.show();
      const FloatingPointScope mode{branch.floating_point_mode_};
      branch.error_ = guarded(*branch.fn_);
    }
    branch.done_.store(true, release);  // pairs with `await`; the branch may be gone at once
    wake_waiter(owner);
  }

  const FunctionRef<void()>* fn_;
  Context* owner_;
  JobDeque* forks_;

  std::exception_ptr error_;  // `await` empties it, so a branch needs no destructor
  Atomic<bool> done_{false};
  FloatingPointMode floating_point_mode_;  // the owner's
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
