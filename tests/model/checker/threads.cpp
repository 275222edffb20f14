// Executions and their threads, which are Relacy's fibers on the one real thread.

#include <iostream>

#include "checker/relacy.hpp"
#include "support/thread_locals_linux.hpp"

namespace takt::model {
namespace {

// An execution that is switched more often than this is taken to spin for ever.
constexpr unsigned most_switches = 200'000;

// Each execution picks a mean number of steps between switches, up to two to this power. Short runs
// find narrow windows, and long ones find what needs a thread to get far ahead.
constexpr unsigned longest_run_log2 = 5;

// Now and then a thread misses up to this many switches, as if it had lost its CPU.
constexpr unsigned longest_stall = 48;
constexpr unsigned switches_per_stall = 16;

struct Thread {
  void (*main)(void*);
  void* argument;
  rl::win_waitable_object* handle;
  void (*exit_hook)() noexcept;
  RelacyThread* running;  // null before and after
};

struct Execution {
  bool is_running;
  unsigned run_length;
  std::int64_t nanoseconds;
  std::array<Thread, most_threads> threads;
  std::size_t started;
} execution;

void (*model_body)();
std::array<char, 256> reason;

Thread& own_thread() noexcept {
  return *static_cast<Thread*>(running().index_ == 0 ? execution.threads.data()
                                                     : running().dynamic_thread_param_);
}

// The program's own thread-locals, of which each fiber must see its own.
std::span<std::byte> thread_locals;
using SavedThreadLocals = std::array<std::byte, 256>;
SavedThreadLocals first_thread_locals;

void find_thread_locals() noexcept {
  thread_locals = test::find_thread_locals().live;
  if (thread_locals.size() > first_thread_locals.size()) std::abort();
  std::ranges::copy(thread_locals, first_thread_locals.begin());
}

void restore(const SavedThreadLocals& saved) noexcept {
  std::copy_n(saved.begin(), thread_locals.size(), thread_locals.begin());
}

// Held around calls in which Relacy may allocate, or switch to another fiber.
class Away {
 public:
  Away() noexcept {
    std::ranges::copy(thread_locals, saved_.begin());
    execution.is_running = false;
  }
  ~Away() {
    execution.is_running = true;
    restore(saved_);
  }
  Away(const Away&) = delete;
  Away& operator=(const Away&) = delete;

 private:
  SavedThreadLocals saved_;
};

void* run_thread(void* thread) {
  restore(first_thread_locals);
  add_stack();
  execution.is_running = true;
  Thread& self = *static_cast<Thread*>(thread);
  self.running = &running();
  self.main(self.argument);
  if (self.exit_hook != nullptr) self.exit_hook();
  self.running = nullptr;
  execution.is_running = false;
  return nullptr;
}

void fail_with_reason() noexcept {
  execution.is_running = false;
  rl::ctx().fail_test(reason.data(), rl::test_result_user_assert_failed, {});
}

struct Suite : rl::test_suite<Suite, 1> {
  static constexpr rl::thread_id_t dynamic_thread_count = most_threads - 1;

  static void thread(unsigned /*index*/) {
    forget_memory();
    forget_seq_cst_order();
    execution = {};
    execution.run_length = 1U << choose(longest_run_log2 + 1);
    execution.threads[execution.started++].main = [](void*) { model_body(); };
    run_thread(execution.threads.data());
    if (has_leaked()) fail("memory leak", nullptr);
  }
};

}  // namespace

void fail(const char* what, const void* code) noexcept {
  std::snprintf(reason.data(), reason.size(),
                code != nullptr ? "%s in thread %d, at address %p" : "%s in thread %d", what,
                thread_number(), code);
  fail_with_reason();
}

void expect(bool condition, Where where) noexcept {
  if (condition) return;
  std::snprintf(reason.data(), reason.size(), "%s:%u does not hold", where.file_name(),
                where.line());
  fail_with_reason();
}

void fence_every_thread() noexcept {
  const Site site{"fence_every_thread", Order::seq_cst, Where::current()};
  fence(site);
  for (const Thread& thread : execution.threads) {
    if (thread.running == nullptr) continue;
    thread.running->atomic_thread_fence_seq_cst(rl::ctx().seq_cst_fence_order_);
    ++thread.running->own_acq_rel_order_;
  }
  fence(site);
}

unsigned choose(unsigned limit) noexcept { return rl::rand(limit); }

bool is_executing() noexcept { return execution.is_running; }
int thread_number() noexcept { return running().index_; }
std::int64_t& nanoseconds() noexcept { return execution.nanoseconds; }
void at_thread_exit(void (*hook)() noexcept) noexcept { own_thread().exit_hook = hook; }

void step() noexcept {
  if (is_executing() && choose(execution.run_length) == 0) yield();
}

void yield() noexcept {
  const Away away;
  const unsigned switches = choose(switches_per_stall) == 0 ? 1 + choose(longest_stall) : 1;
  for (unsigned done = 0; done < switches; ++done) rl::ctx().sched();
}

bool can_start_thread() noexcept { return execution.started < execution.threads.size(); }

int start_thread(void (*main)(void*), void* argument) noexcept {
  expect(can_start_thread());
  Thread& thread = execution.threads[execution.started];
  thread = {main, argument, rl::ctx().create_thread(&run_thread, &thread), nullptr, nullptr};
  return static_cast<int>(execution.started++);
}

void join_thread(int thread) noexcept {
  const Away away;
  execution.threads[static_cast<std::size_t>(thread)].handle->wait(false, false, {});
}

bool sleep_on(const void* address, bool may_time_out) noexcept {
  History& history = *history_of({const_cast<void*>(address), sizeof(std::uint32_t)});
  const Away away;
  return history.futex_ws_.park_current(rl::ctx(), may_time_out, choose(8) == 0, false, {}) !=
         rl::unpark_reason_timeout;
}

void wake_all(const void* address) noexcept {
  History* const history = existing_history_of(address);
  const Away away;
  if (history != nullptr) history->futex_ws_.unpark_all(rl::ctx(), {});
}

void log(const char* text, const Where& where) noexcept {
  const Away away;
  rl::ctx().exec_log_msg({"takt", where.file_name(), where.line()}, text);
}

std::optional<Failure> explore(void (*body)(), std::uint64_t executions, bool trace) {
  if (thread_locals.empty()) find_thread_locals();
  model_body = body;
  reason = {};

  std::ostream nowhere{nullptr};
  rl::test_params parameters;
  parameters.iteration_count = executions;
  parameters.execution_depth_limit = most_switches;
  parameters.output_stream = trace ? &std::cout : &nowhere;
  parameters.output_history = !trace;  // oddly, this is what keeps it from replaying a failure
  parameters.progress_stream = &nowhere;
  const bool holds = rl::simulate<Suite>(parameters);
  execution.is_running = false;
  restore(first_thread_locals);
  if (holds) return std::nullopt;
  return Failure{parameters.stop_iteration,
                 reason[0] != '\0' ? reason.data() : rl::test_result_str(parameters.test_result)};
}

}  // namespace takt::model
