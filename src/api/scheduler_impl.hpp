#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "api/shutdown.hpp"
#include "base/name_set.hpp"
#include "core/runtime.hpp"
#include "dependency/events.hpp"
#include "dependency/promises.hpp"
#include "exec/timers.hpp"
#include "exec/trimmer.hpp"
#include "named/named_threads.hpp"
#include "pool/blocking_pool.hpp"
#include "pool/worker_pool.hpp"
#include "task/route.hpp"
#include "wait/blocked_wait.hpp"

namespace takt::detail {

/// Owns everything behind a `Scheduler`. As a route, it is the pool.
class SchedulerImpl final : private Hooks, public Runtime, public Route {
 public:
  /// Starts no thread. The result lives at least until `release`.
  static SchedulerImpl& make(Scheduler& scheduler, Config config);
  /// For the end of the `Scheduler`, after shutdown. Frees this, unless `keep_state` delays that.
  void release() noexcept;

  SchedulerImpl(Scheduler& scheduler, Config config);
  /// Needs shutdown to have ended.
  ~SchedulerImpl();

  static SchedulerImpl& of(Runtime& runtime) noexcept {
    return static_cast<SchedulerImpl&>(runtime);
  }

  void shut_down(ShutdownOptions options) { driver_.run(options); }
  [[nodiscard]] Shutdown& driver() noexcept { return driver_; }
  [[nodiscard]] const char* intern(std::string_view name);

 private:
  Node* launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
               Body body) override;
  void post(Context& context, Label label, Body body) override;
  void post_late(Context& context, Label label, Body body);

  void context_added(Context& context) noexcept override;
  void thread_ending(Context& context) noexcept override;
  void call_wake_hooks() noexcept override;
  bool resolve_quiescence(Context& context) noexcept override;
  void cancel_own_jobs(Context& context) noexcept override;
  void settle_for_exit() noexcept override;
  [[nodiscard]] std::shared_ptr<Hooks> keep_state() noexcept override;
  [[nodiscard]] std::string explain_waits() override;

  std::shared_ptr<SchedulerImpl> self_;  // the `Scheduler`'s share
  Shutdown driver_;
  Watchdog watchdog_;
  Events events_;
  Promises promises_;
  Timers timers_;
  Trimmer trimmer_;
  WorkerPool worker_pool_;
  BlockingPool blocking_pool_;
  NamedThreads named_threads_;

  std::mutex names_mutex_;
  NameSet names_;
};

}  // namespace takt::detail
