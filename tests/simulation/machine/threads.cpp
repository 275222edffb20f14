#include "machine/threads.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "machine/fiber_linux.hpp"
#include "machine/memory.hpp"

namespace takt::simulation {
namespace {

constexpr std::size_t stack_size = std::size_t{8} << 20U;

[[noreturn]] void begin_thread();

struct Thread {
  Thread(ThreadId number, std::function<void()> body)
      : id(number),
        main(std::move(body)),
        fiber({static_cast<std::byte*>(allocate(stack_size, 1)), stack_size}, &begin_thread) {}

  ThreadId id;
  std::function<void()> main;
  void (*exit_hook)() noexcept = nullptr;
  bool has_ended = false;

  bool has_core = false;
  int core = 0;        // or the one that it had last
  Time core_since{};   // when it last got or lost a core
  Time interrupted{};  // by how much its next event is put off
  Time due{};          // the time of that event
  const void* asleep_on = nullptr;
  std::uint64_t event = 0;  // the number of its only valid event
  Fiber fiber;
};

// A thread goes on at that time.
struct Event {
  Time time;
  std::uint64_t number;
  Thread* thread;

  friend bool operator<(const Event& a, const Event& b) noexcept {
    return std::tie(a.time, a.number) > std::tie(b.time, b.number);
  }
};

struct Machine {
  Fiber host;
  std::deque<Thread> threads;
  Thread* running = nullptr;
  std::priority_queue<Event> events;
  std::uint64_t events_made = 0;
  std::uint64_t free_cores = 0;
  std::deque<Thread*> without_core;
}* machine;

Thread& thread_of(ThreadId id) noexcept {
  return machine->threads[static_cast<std::size_t>(id) - 1];
}

void schedule(Thread& thread, Time time) noexcept {
  thread.due = time;
  machine->events.push({time, thread.event = ++machine->events_made, &thread});
  processor.next_event = machine->events.top().time;
}

// Null if no thread can go on.
Thread* take_next() noexcept {
  for (auto& events = machine->events; !events.empty();) {
    const Event next = events.top();
    events.pop();
    if (next.number != next.thread->event) continue;
    processor.now = next.time + std::exchange(next.thread->interrupted, {});
    processor.core = next.thread->core;
    processor.next_event = events.empty() ? Time::max() : events.top().time;
    return next.thread;
  }
  return nullptr;
}

// Returns at the caller's next event.
void suspend() noexcept {
  Thread& self = *machine->running;
  const Time stores_done = processor.stores_done;
  Thread* const next = machine->running = take_next();
  if (next != &self) self.fiber.switch_to(next != nullptr ? next->fiber : machine->host);
  processor.stores_done = stores_done;
}

void give_core(Thread& thread, int core) noexcept {
  thread.has_core = true;
  thread.core = core;
  thread.core_since = processor.now;
}

auto waiting_for(int core) noexcept {
  return std::ranges::find(machine->without_core, core, &Thread::core);
}

// A core that falls idle takes a thread that is queued for it, or else one from another core.
void release_core() noexcept {
  Thread& self = *machine->running;
  self.has_core = false;
  self.core_since = processor.now;
  if (machine->without_core.empty()) {
    machine->free_cores |= std::uint64_t{1} << self.core;
    return;
  }
  auto first = waiting_for(self.core);
  if (first == machine->without_core.end()) first = machine->without_core.begin();
  Thread& next = **first;
  machine->without_core.erase(first);
  give_core(next, self.core);
  schedule(next, processor.now + processor.costs.sleep);
}

void preempt_thread_on(int core) noexcept {
  Thread& other = *std::ranges::find_if(machine->threads, [core](const Thread& thread) {
    return thread.has_core && thread.core == core;
  });
  other.has_core = false;
  other.core_since = processor.now;
  other.interrupted += std::max(other.due - processor.now, Time{});
  other.event = 0;
  machine->without_core.push_back(&other);
}

// A thread that has been woken gets its last core, or else any that is free. If there is none, it
// preempts the thread on that last one.
void acquire_core() noexcept {
  Thread& self = *machine->running;
  std::uint64_t& free = machine->free_cores;
  if (free == 0) preempt_thread_on(self.core);
  const bool stays = free == 0 || (free >> self.core & 1U) != 0;
  give_core(self, stays ? self.core : std::countr_zero(free));
  free &= ~(std::uint64_t{1} << self.core);
  processor.core = self.core;
}

void wait_for_turn() noexcept {
  while (processor.now > processor.next_event) {
    schedule(*machine->running, processor.now);
    suspend();
  }
}

void pass_core_on() noexcept {
  if (waiting_for(processor.core) == machine->without_core.end()) return;
  release_core();
  machine->without_core.push_back(machine->running);
  suspend();
}

void begin_thread() {
  Thread& self = *machine->running;
  acquire_core();
  self.main();
  if (self.exit_hook != nullptr) self.exit_hook();
  self.has_ended = true;
  wake(&self, 1);
  release_core();
  suspend();
  std::abort();  // it has no event
}

}  // namespace

void run_machine(int cores, const Costs& costs, std::function<void()> main) {
  Machine own;
  machine = &own;
  own.free_cores = ~std::uint64_t{0} >> (most_cores - cores);
  processor = {.cores = cores, .now = 1s, .costs = costs};
  start_thread(std::move(main));
  own.running = take_next();
  processor.is_on = true;
  own.host.switch_to(own.running->fiber);
  processor.is_on = false;
  machine = nullptr;
  if (std::ranges::all_of(own.threads, &Thread::has_ended)) return;
  std::fputs("simulation: every thread is asleep for ever\n", stderr);
  std::abort();
}

void let_others_catch_up() noexcept {
  wait_for_turn();
  if (processor.now - machine->running->core_since > processor.costs.time_slice) pass_core_on();
}

ThreadId this_thread_id() noexcept { return machine->running->id; }

ThreadId start_thread(std::function<void()> main) {
  const ThreadId id{machine->threads.size() + 1};
  schedule(machine->threads.emplace_back(id, std::move(main)),
           processor.now + processor.costs.wake_latency);
  return id;
}

void join_thread(ThreadId id) noexcept {
  const Thread& thread = thread_of(id);
  while (!thread.has_ended) sleep_on(&thread);
}

void at_thread_exit(void (*hook)() noexcept) noexcept { machine->running->exit_hook = hook; }

// No other thread runs between the call and the sleep, so the caller's last look still holds.
void sleep_on(const void* address, Time deadline) noexcept {
  Thread& self = *machine->running;
  spend(processor.costs.sleep);
  self.asleep_on = address;
  release_core();
  if (deadline != Time::max())
    schedule(self, std::max(deadline, processor.now) + processor.costs.wake_latency);
  suspend();
  self.asleep_on = nullptr;
  acquire_core();
}

void wake(const void* address, int most_threads) noexcept {
  for (Thread& thread : machine->threads) {
    if (thread.asleep_on != address || most_threads-- <= 0) continue;
    thread.asleep_on = nullptr;
    schedule(thread, processor.now + processor.costs.wake_latency);
  }
  spend(processor.costs.wake);
}

void yield() noexcept {
  spend(processor.costs.system_call);
  wait_for_turn();
  pass_core_on();
}

Time cpu_clock_of(ThreadId id) noexcept {
  const Thread& thread = thread_of(id);
  return thread.has_core ? processor.now : thread.core_since;
}

void preempt(ThreadId id, Time time) noexcept { thread_of(id).interrupted += time; }

void interrupt_running_threads() noexcept {
  wait_for_turn();
  spend(processor.costs.barrier);
  for (Thread& thread : machine->threads) {
    if (!thread.has_core || &thread == machine->running) continue;
    thread.interrupted += processor.costs.interrupt;
    spend(processor.costs.barrier_per_thread);
  }
}

}  // namespace takt::simulation
