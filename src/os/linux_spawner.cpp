// ThreadSpawner for Linux.
//
// A new thread copies the nice value and policy of its creator. It may lower its priority, but
// needs a privilege to raise it. So a caller whose priority is too low has the new thread created
// by a proxy: a thread that has the right priority and does nothing else.
//
// The proxy itself needs a creator with the right priority, and most programs never need it. It is
// started by one of the spawner's threads, at one of two moments:
//  - just before takt lowers the priority of that thread;
//  - when that thread is idle, and a thread that the program lowered asks for a proxy.
// The proxy ends with the last of the spawner's threads.

#include "os/linux_spawner.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <list>
#include <mutex>
#include <new>
#include <utility>

#include "os/linux_cpus.hpp"
#include "os/linux_priority.hpp"
#include "os/os.hpp"

namespace takt::detail::os {
namespace {

using namespace std::chrono_literals;

/// How long a lowered caller waits for a proxy while all of the spawner's threads are busy. Longer
/// stalls the caller, and shorter lets the new thread inherit the low priority more often.
constexpr auto patience_for_a_proxy = 50ms;
/// A wake-up is lost if it comes just before its thread sleeps, so it is repeated this often.
constexpr auto wake_interval = 1ms;

/// How many threads' masks `usable_cpus` reads, at one system call each. With more threads than
/// this that are all pinned apart, it counts too few CPUs.
constexpr std::size_t most_masks_read = 32;

/// One of a spawner's threads, from just before it is created until its function has returned.
struct Member {
  ThreadSpawner::State* spawner;
  /// Null while the thread is awake, and once it has found its own priority wrong for a proxy.
  std::atomic<const std::atomic<std::uint32_t>*> sleeps_on{nullptr};
  // Only the thread itself uses these two.
  bool may_start_proxy = true;
  std::atomic<std::uint64_t>* id_slot = nullptr;
};

constinit thread_local Member* this_member = nullptr;

}  // namespace

class ThreadSpawner::State {
 public:
  using Members = std::list<Member>;

  /// Counts a thread as the spawner's for as long as this exists.
  class Membership {
   public:
    Membership(State& state, Members::iterator member) noexcept : state_(&state), member_(member) {}
    ~Membership() {
      if (state_ != nullptr) state_->leave(member_);
    }
    Membership(const Membership&) = delete;
    Membership& operator=(const Membership&) = delete;

    void hand_over() noexcept { state_ = nullptr; }

   private:
    State* state_;
    Members::iterator member_;
  };

  Members::iterator join() {
    const std::lock_guard lock{mutex_};
    return members_.emplace(members_.end(), this);
  }

  /// The body of each of the spawner's threads.
  void run(Members::iterator member, const std::function<void()>& main) {
    const Membership membership{*this, member};
    scheduling_.adopt();
    this_member = &*member;
    const std::uint64_t id = thread_id();
    for (std::atomic<std::uint64_t>& slot : ids_) {
      if (std::uint64_t vacant = 0; slot.compare_exchange_strong(vacant, id)) {
        member->id_slot = &slot;
        break;
      }
    }
    main();
  }

  [[nodiscard]] int usable_cpus() const noexcept { return usable_cpus_with(ids_); }

  /// Creates the thread from the caller if its priority will do, or if no proxy is to be had.
  std::error_code create(Thread& thread, std::size_t stack_size, std::function<void()> main) {
    if (Scheduling::of_a_child().is_below(scheduling_)) {
      std::unique_lock lock{mutex_};
      if (await_proxy(lock)) {
        Request request{&thread, stack_size, std::move(main)};
        changed_.wait(lock, [this] { return request_ == nullptr; });
        request_ = &request;
        changed_.notify_all();
        changed_.wait(lock, [&request] { return request.is_done; });
        return request.error;
      }
    }
    return thread.start(stack_size, std::move(main));
  }

  [[nodiscard]] bool wants_proxy() const noexcept { return wants_proxy_.load(); }

  /// Called by a member. Returns false if the member does not have the priority for it.
  bool start_proxy() noexcept {
    if (Scheduling::of_a_child() != scheduling_) return false;
    const std::lock_guard lock{mutex_};
    if (proxy_ == nullptr) {
      proxy_.reset(new (std::nothrow) Thread);
      if (proxy_ && proxy_->start(0, [this, self = proxy_.get()] { serve(self); })) proxy_.reset();
    }
    wants_proxy_.store(false);
    changed_.notify_all();
    return true;
  }

 private:
  /// A call of `Thread::start` for the proxy to make. It lives on the stack of the waiting caller.
  struct Request {
    Thread* thread;
    std::size_t stack_size;
    std::function<void()> main;
    std::error_code error{};
    bool is_done = false;
  };

  void leave(Members::iterator member) noexcept {
    if (this_member == &*member) this_member = nullptr;
    if (member->id_slot != nullptr) member->id_slot->store(0);
    std::unique_ptr<Thread> ending;  // declared first, so that it is joined outside the lock
    const std::lock_guard lock{mutex_};
    members_.erase(member);
    if (!members_.empty()) return;
    ending = std::move(proxy_);
    wants_proxy_.store(false);
    changed_.notify_all();
  }

  /// Asks the members to start a proxy if there is none, and says whether there is one now.
  bool await_proxy(std::unique_lock<std::mutex>& lock) {
    if (proxy_ != nullptr) return true;
    // Neither the thread that is about to be created nor the caller can help.
    const std::size_t unable = this_member != nullptr && this_member->spawner == this ? 2 : 1;
    // The wish stands after a wait in vain, so only the first caller waits for busy members.
    const bool is_first = !wants_proxy_.exchange(true);
    const Deadline deadline = is_first ? Clock::now() + patience_for_a_proxy : Deadline{};
    while (wants_proxy_.load() &&
           (wake_a_member() || (members_.size() > unable && Clock::now() < deadline))) {
      changed_.wait_for(lock, wake_interval);
    }
    return proxy_ != nullptr;
  }

  /// Returns false if no member that could start the proxy is asleep.
  [[nodiscard]] bool wake_a_member() const noexcept {
    return std::ranges::any_of(members_, [](const Member& member) {
      // The futex may be gone by now. That is harmless: the kernel only compares its address.
      const std::atomic<std::uint32_t>* const word = member.sleeps_on.load();
      if (word != nullptr) wake_one(*word);
      return word != nullptr;
    });
  }

  /// The body of the proxy.
  void serve(const Thread* self) noexcept {
    set_thread_name("takt-spawner");
    std::unique_lock lock{mutex_};
    for (;;) {
      changed_.wait(lock, [&] { return proxy_.get() != self || request_ != nullptr; });
      if (proxy_.get() != self) return;
      Request& request = *std::exchange(request_, nullptr);
      request.error = request.thread->start(request.stack_size, std::move(request.main));
      request.is_done = true;
      changed_.notify_all();
    }
  }

  const Scheduling scheduling_ = Scheduling::of_a_child();
  /// The ids of the members that came first, and 0 in a vacant slot.
  std::array<std::atomic<std::uint64_t>, most_masks_read> ids_{};

  std::mutex mutex_;  // guards the rest, but members read `wants_proxy_` without it
  std::condition_variable changed_;
  Members members_;
  std::unique_ptr<Thread> proxy_;
  Request* request_ = nullptr;
  std::atomic<bool> wants_proxy_{false};
};

ThreadSpawner::ThreadSpawner() : state_(std::make_shared<State>()) {}

std::error_code ThreadSpawner::start(Thread& thread, std::size_t stack_size,
                                     std::function<void()> main) {
  const auto member = state_->join();
  State::Membership membership{*state_, member};
  const std::error_code error =
      state_->create(thread, stack_size,
                     [state = state_, member, own = std::move(main)] { state->run(member, own); });
  if (!error) membership.hand_over();
  return error;
}

int ThreadSpawner::usable_cpus() const noexcept { return state_->usable_cpus(); }

void prepare_to_lower_priority() noexcept {
  if (this_member != nullptr) this_member->spawner->start_proxy();
}

void decline_to_start_proxy() noexcept {
  if (this_member != nullptr) this_member->may_start_proxy = false;
}

void note_sleep_on(const std::atomic<std::uint32_t>* word) noexcept {
  Member* const member = this_member;
  if (member == nullptr || !member->may_start_proxy) return;
  if (member->spawner->wants_proxy()) member->may_start_proxy = member->spawner->start_proxy();
  member->sleeps_on.store(member->may_start_proxy ? word : nullptr);
}

}  // namespace takt::detail::os
