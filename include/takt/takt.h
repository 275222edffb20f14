#pragma once

/// @file
/// takt for C99, and for languages that call C. docs/c.md is its manual. Each function keeps the
/// promises of the C++ one that it names.
///
/// - No exception leaves a function. One that can fail returns a `takt_result`.
/// - A function that makes something stores it in its last argument, or NULL there if it fails.
/// - A pointer may be NULL only where its comment says so, or if it is an array of no items, `data`
///   or a task. Functions that destroy, release, end or free something ignore NULL.
/// - Options may be NULL or all zero, for the defaults. Otherwise their `size` must be their
///   `sizeof`, which lets later versions add fields. In each other field, 0 is the default.
/// - Times are in nanoseconds, and text is UTF-8.

// NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C

#include <stddef.h>
#include <stdint.h>

#include "takt/detail/export.hpp"

#if defined(__cplusplus)
extern "C" {
#endif

/// @name Results
/// @{

/// How a call or a task has turned out: one of `takt_results`.
typedef int32_t takt_result;
/// The values of a `takt_result`.
enum takt_results {
  TAKT_OK = 0,                ///< The call succeeded, or the task is done.
  TAKT_PENDING = 1,           ///< The task has not ended.
  TAKT_FAILED = 2,            ///< A task or a command failed, or a callback threw.
  TAKT_CANCELLED = 3,         ///< The task was cancelled, or one that it depends on was.
  TAKT_INVALID_ARGUMENT = 4,  ///< An argument is NULL or out of range.
  TAKT_REFUSED = 5,           ///< Misuse, or a refusal by the OS: a takt::Error.
  TAKT_NO_MEMORY = 6          ///< Memory has run out.
};

/// Explains the calling thread's last result other than `TAKT_OK`, in at most 1,023 bytes. It is
/// never NULL, and lasts until the thread's next call to takt.
TAKT_API const char* takt_last_error(void);
/// Frees text that takt has stored in a `char**` argument.
TAKT_API void takt_text_free(char* text);

/// @}
/// @name What the other parts share
/// @{

/// The address of a takt::Scheduler, so a C++ host can lend its own with `reinterpret_cast`.
typedef struct takt_scheduler takt_scheduler;
/// The address of a takt::NamedThread.
typedef struct takt_thread takt_thread;
/// A counted reference to a task, for which nothing is allocated. NULL is a task that is done.
typedef struct takt_task takt_task;

/// A task's body, or another callback that is given only its data.
typedef void (*takt_fn)(void* data);

/// How urgent a task is: one of `takt_priorities`.
typedef int32_t takt_priority;
/// The values of a `takt_priority`. See takt::Priority.
enum takt_priorities {
  TAKT_PRIORITY_DEFAULT = 0,    ///< Normal, but for a loop that of the calling task.
  TAKT_PRIORITY_HIGH = 1,       ///< Overtakes queued normal work.
  TAKT_PRIORITY_NORMAL = 2,     ///< Ordinary work.
  TAKT_PRIORITY_BACKGROUND = 3  ///< Runs when nothing else is queued.
};

/// How the OS should rank a thread: one of `takt_thread_priorities`.
typedef int32_t takt_thread_priority;
/// The values of a `takt_thread_priority`. See takt::ThreadPriority.
enum takt_thread_priorities {
  TAKT_THREAD_NORMAL = 0,   ///< As the thread that made the scheduler.
  TAKT_THREAD_LOW = 1,      ///< Below other threads.
  TAKT_THREAD_HIGH = 2,     ///< Above other threads. May need a privilege.
  TAKT_THREAD_REALTIME = 3  ///< Ahead of all ordinary threads. May need a privilege.
};

/// A time that never passes.
#define TAKT_FOREVER INT64_MAX

/// In C, a pointer to options that have their `size`, and last to the end of the block, as in
/// `TAKT_OPTIONS(takt_task_options, .name = "ai")`.
#define TAKT_OPTIONS(type, ...) (&(const type){.size = sizeof(type), __VA_ARGS__})

/// @}
/// @name The scheduler
/// @{

/// As a worker count: one less than the CPUs that the process may use, and at least 1.
#define TAKT_DEFAULT_WORKERS (-1)

/// A scheduler's settings. See takt::Config.
typedef struct takt_scheduler_options {
  uint32_t size;                         ///< `sizeof(takt_scheduler_options)`.
  takt_thread_priority worker_priority;  ///< Asked of the OS for the workers.
  int32_t max_workers;                   ///< The limit to which worker counts are clamped.
  int32_t max_background;                ///< How many workers may run background tasks at once.
  int32_t max_blocking;                  ///< How many blocking tasks may run at once.
  int32_t no_migration;                  ///< 1 keeps takt from ever setting an affinity mask.
  uint64_t stack_size;                   ///< Bytes of stack for each thread that takt creates.
  int64_t watchdog_ns;    ///< A wait that is stuck this long is explained in the log.
  uint64_t shuffle_seed;  ///< For tests: threads take turns, as this seed chooses.
  /// Receives takt's messages, on any thread. By default warnings go to standard error.
  void (*log)(void* data, int is_warning, const char* text);
  void* data;  ///< For `log`.
} takt_scheduler_options;

/// Starts 0 to 4,096 workers, or `TAKT_DEFAULT_WORKERS`. With 0, waits run the tasks.
TAKT_API takt_result takt_scheduler_create(int workers, const takt_scheduler_options* options,
                                           takt_scheduler** scheduler);
/// Shuts the scheduler down, and frees it. Only its tasks and events may outlive it.
TAKT_API void takt_scheduler_destroy(takt_scheduler* scheduler);
/// Runs what can run, unless `cancel` is not 0. Then cancels the rest, and joins every thread.
TAKT_API takt_result takt_scheduler_shutdown(takt_scheduler* scheduler, int cancel);
/// Changes how many workers run at once.
TAKT_API takt_result takt_scheduler_set_workers(takt_scheduler* scheduler, int workers);
/// The worker count last set, or -1 for NULL.
TAKT_API int takt_scheduler_workers(takt_scheduler* scheduler);
/// A constant above every slot of a loop, or 0 for NULL.
TAKT_API size_t takt_scheduler_max_slots(takt_scheduler* scheduler);
/// Gives a copy of `name` that lasts as long as the scheduler. Equal names share one copy.
TAKT_API takt_result takt_scheduler_intern(takt_scheduler* scheduler, const char* name,
                                           const char** copy);
/// Says which threads are asleep in a wait, and why. Pass the text to `takt_text_free`.
TAKT_API takt_result takt_scheduler_explain_waits(takt_scheduler* scheduler, char** text);

/// @}
/// @name Tasks
/// @{

/// What a launch, or a graph's node, may be told.
typedef struct takt_task_options {
  uint32_t size;           ///< `sizeof(takt_task_options)`.
  takt_priority priority;  ///< Less urgent prerequisites are raised to it.
  const char* name;        ///< Must last until the task has ended, or its graph is destroyed.
  /// Called once with `data`, on any thread, when takt has no more use for that: before the task
  /// ends, whether it ran or not, or as its graph is destroyed. A call that fails calls it too,
  /// unless the fault is in `size`.
  takt_fn release;
} takt_task_options;

/// Queues `fn(data)` in the pool, once the `after_count` tasks in `after` have ended. If one of
/// those fails or is cancelled, the new task does not run, and ends the same way. `task` may be
/// NULL, which costs less. See takt::Executor.
TAKT_API takt_result takt_launch(takt_scheduler* scheduler, const takt_task_options* options,
                                 takt_task* const* after, size_t after_count, takt_fn fn,
                                 void* data, takt_task** task);
/// Starts `fn(data)` at once, on a thread that is not a worker, so such tasks can block on each
/// other. `task` may be NULL. See takt::launch_blocking.
TAKT_API takt_result takt_launch_blocking(takt_scheduler* scheduler,
                                          const takt_task_options* options, takt_fn fn, void* data,
                                          takt_task** task);
/// Gives a task that is done after `time_ns`.
TAKT_API takt_result takt_delay(takt_scheduler* scheduler, int64_t time_ns, takt_task** task);
/// Gives a task that ends when all of `tasks` have, and fails or is cancelled if one of them is.
TAKT_API takt_result takt_when_all(takt_scheduler* scheduler, takt_task* const* tasks, size_t count,
                                   takt_task** task);
/// Gives a task that is done when the first of `tasks` has ended. There must be at least one.
TAKT_API takt_result takt_when_any(takt_scheduler* scheduler, takt_task* const* tasks, size_t count,
                                   takt_task** task);
/// Waits for a task from `takt_when_any`, and if it is done, stores which of its tasks ended first.
TAKT_API takt_result takt_when_any_index(takt_task* any, size_t* index);

/// Adds a reference, and returns `task`.
TAKT_API takt_task* takt_task_retain(takt_task* task);
/// Drops a reference, which cancels nothing. Each task that takt stores for the caller has one.
TAKT_API void takt_task_release(takt_task* task);
/// `TAKT_OK` if the task is done, or else `TAKT_PENDING`, `TAKT_FAILED` or `TAKT_CANCELLED`.
TAKT_API takt_result takt_task_status(takt_task* task);
/// Waits, and gives the task's status. Meanwhile the caller runs what the task needs.
TAKT_API takt_result takt_task_wait(takt_task* task);
/// Gives the status after at most `timeout_ns`. It runs nothing unless there are 0 workers.
TAKT_API takt_result takt_task_wait_for(takt_task* task, int64_t timeout_ns);
/// Ends a task that has not started. One that is running is only asked to stop.
TAKT_API takt_result takt_task_cancel(takt_task* task);
/// Changes the priority of the task, and of all that it still needs.
TAKT_API takt_result takt_task_set_priority(takt_task* task, takt_priority priority);

/// 1 if the calling task was cancelled after it started, and otherwise 0.
TAKT_API int takt_this_task_cancelled(void);
/// 1 if more urgent work is waiting for a thread or shutdown has begun, and otherwise 0.
TAKT_API int takt_this_task_should_yield(void);
/// Keeps the calling task from ending until `child` has, without holding a thread.
TAKT_API takt_result takt_this_task_complete_after(takt_task* child);
/// Makes the calling task fail with a copy of `message`, once it has returned. Nobody hears of that
/// if the task was launched without a handle.
TAKT_API takt_result takt_this_task_fail(const char* message);
/// Calls `fn(data)`, which may block on a file or a lock, inside a takt::BlockingScope.
TAKT_API takt_result takt_call_blocking(takt_fn fn, void* data);

/// @}
/// @name Events
/// @{

/// A task with no body, which ends when it is triggered. See takt::Event.
typedef struct takt_event takt_event;

/// Makes an event. `name` may be NULL, and must last until the event has ended.
TAKT_API takt_result takt_event_create(takt_scheduler* scheduler, const char* name,
                                       takt_event** event);
/// Frees the event. If it was not triggered, it is cancelled, and so are its dependants.
TAKT_API void takt_event_destroy(takt_event* event);
/// Ends the event as done, unless it has ended.
TAKT_API takt_result takt_event_trigger(takt_event* event);
/// The event as a task, or NULL for NULL. The reference is only lent: retain it, if it is to be
/// used while or after the event is destroyed.
TAKT_API takt_task* takt_event_task(takt_event* event);

/// @}
/// @name Loops
/// @{

/// A loop's body, for the items from `begin` up to `end`. No two running chunks of a loop share a
/// `slot`, so it can index scratch data. See takt::Chunk.
typedef void (*takt_chunk_fn)(void* data, size_t begin, size_t end, size_t slot);

/// What a loop may be told. See takt::LoopOptions.
typedef struct takt_loop_options {
  uint32_t size;           ///< `sizeof(takt_loop_options)`.
  takt_priority priority;  ///< How urgently workers join in.
  const char* name;        ///< Must last until the loop has ended, or its graph is destroyed.
  takt_fn release;         ///< As takt_task_options::release.
  size_t grain;            ///< The smallest chunk, but for a remainder.
  size_t max_slots;        ///< How many threads may take part. Each slot is below it.
} takt_loop_options;

/// Calls `body` for chunks that cover the items from 0 up to `count`, and waits for them.
TAKT_API takt_result takt_parallel_for(takt_scheduler* scheduler, const takt_loop_options* options,
                                       size_t count, takt_chunk_fn body, void* data);
/// The same loop as a task, which follows those in `after`. `task` may be NULL.
TAKT_API takt_result takt_launch_for(takt_scheduler* scheduler, const takt_loop_options* options,
                                     takt_task* const* after, size_t after_count, size_t count,
                                     takt_chunk_fn body, void* data, takt_task** task);

/// @}
/// @name Graphs
/// @{

/// Tasks and their order, built once and launched every frame. See takt::Graph.
typedef struct takt_graph takt_graph;
/// A node, which lasts as long as its graph.
typedef struct takt_node takt_node;

/// How a node uses an object: one of `takt_use_kinds`.
typedef int32_t takt_use_kind;
/// The values of a `takt_use_kind`. See takt::UseKind.
enum takt_use_kinds {
  TAKT_READS = 0,       ///< It may read any part.
  TAKT_WRITES = 1,      ///< It may read and write any part.
  TAKT_READS_EACH = 2,  ///< Item `i` of a loop reads only element `i`.
  TAKT_WRITES_EACH = 3  ///< Item `i` of a loop reads and writes only element `i`.
};

/// An object that a node uses. Two conflict if their bytes overlap, which takt never looks at.
typedef struct takt_use {
  takt_use_kind kind;   ///< How it is used.
  const void* address;  ///< Its first byte.
  size_t size;          ///< How many bytes it has. With 0 it conflicts with nothing.
} takt_use;

/// Gives the number of a loop's items.
typedef size_t (*takt_count_fn)(void* data);

/// Makes an empty graph. One thread at a time may use it.
TAKT_API takt_result takt_graph_create(takt_scheduler* scheduler, takt_graph** graph);
/// Waits for the last run, and frees the graph.
TAKT_API void takt_graph_destroy(takt_graph* graph);
/// Adds a node that calls `fn(data)` in the pool. It follows the earlier nodes that write what it
/// uses, or read what it writes. `uses` is copied. Here and below, `node` may be NULL.
TAKT_API takt_result takt_graph_add(takt_graph* graph, const takt_task_options* options,
                                    const takt_use* uses, size_t use_count, takt_fn fn, void* data,
                                    takt_node** node);
/// Adds a node that calls `fn(data)` on `thread`.
TAKT_API takt_result takt_graph_add_on(takt_graph* graph, takt_thread* thread,
                                       const takt_task_options* options, const takt_use* uses,
                                       size_t use_count, takt_fn fn, void* data, takt_node** node);
/// Adds a node that is a loop of `count` items.
TAKT_API takt_result takt_graph_add_for(takt_graph* graph, const takt_loop_options* options,
                                        const takt_use* uses, size_t use_count, size_t count,
                                        takt_chunk_fn body, void* data, takt_node** node);
/// Adds a node that is a loop, and asks `count(data)` for the number of its items in each run.
TAKT_API takt_result takt_graph_add_for_counted(takt_graph* graph, const takt_loop_options* options,
                                                const takt_use* uses, size_t use_count,
                                                takt_count_fn count, takt_chunk_fn body, void* data,
                                                takt_node** node);
/// Makes `second` wait for `first`.
TAKT_API takt_result takt_graph_connect(takt_graph* graph, takt_node* first, takt_node* second);
/// Does now what the first launch after a change would: it checks the graph, and takes its memory.
TAKT_API takt_result takt_graph_prepare(takt_graph* graph);
/// Starts a run that follows the tasks in `after`. The last run must have ended. `task` may be
/// NULL. A run has no data, so the options' `release` is not used.
TAKT_API takt_result takt_graph_launch(takt_graph* graph, const takt_task_options* options,
                                       takt_task* const* after, size_t after_count,
                                       takt_task** task);
/// Gives the graph in Graphviz's DOT language. Pass the text to `takt_text_free`.
TAKT_API takt_result takt_graph_to_dot(takt_graph* graph, char** text);

/// @}
/// @name Named threads
/// @{

/// A named thread's settings. See takt::NamedThreadOptions.
typedef struct takt_thread_options {
  uint32_t size;                     ///< `sizeof(takt_thread_options)`.
  takt_thread_priority os_priority;  ///< Asked of the OS for the started thread.
  takt_thread* fallback;             ///< Serves this thread's queue while nobody else does.
  takt_fn on_wake;                   ///< Tells a foreign event loop that there is work to pump.
  takt_fn on_start;                  ///< Runs on the started thread, before the start returns.
  void* data;                        ///< For `on_wake` and `on_start`.
} takt_thread_options;

/// Makes a queue whose tasks run in order, on one thread. `name` is copied.
TAKT_API takt_result takt_thread_create(takt_scheduler* scheduler, const char* name,
                                        const takt_thread_options* options, takt_thread** thread);
/// Stops a started thread once it has run what is queued, cancels the rest, and frees the queue.
TAKT_API void takt_thread_destroy(takt_thread* thread);
/// Makes the calling thread the one that serves the queue, in its pumps and waits.
TAKT_API takt_result takt_thread_attach(takt_thread* thread);
/// Undoes `takt_thread_attach`.
TAKT_API takt_result takt_thread_detach(takt_thread* thread);
/// Starts a thread that serves the queue.
TAKT_API takt_result takt_thread_start(takt_thread* thread);
/// Waits for what is queued, and ends the started thread. The fallback takes over.
TAKT_API takt_result takt_thread_stop(takt_thread* thread);
/// Like `takt_launch`, on this thread.
TAKT_API takt_result takt_thread_launch(takt_thread* thread, const takt_task_options* options,
                                        takt_task* const* after, size_t after_count, takt_fn fn,
                                        void* data, takt_task** task);
/// Gives a task that ends after the normal ones that are queued now.
TAKT_API takt_result takt_thread_fence(takt_thread* thread, takt_task** task);
/// Runs what is queued, but starts nothing after `budget_ns`, which may be `TAKT_FOREVER`. Unless
/// they are NULL, `ran` gets the number of tasks, and `more` whether another pump would find work.
TAKT_API takt_result takt_thread_pump(takt_thread* thread, int64_t budget_ns, size_t* ran,
                                      int* more);
/// Pumps, and sleeps between pumps, until asked to return and idle, or until shutdown.
TAKT_API takt_result takt_thread_run(takt_thread* thread);
/// Asks `takt_thread_run` to return. If that has not begun, the request is kept.
TAKT_API takt_result takt_thread_request_return(takt_thread* thread);
/// Like `takt_task_wait`, but serves the whole queue meanwhile.
TAKT_API takt_result takt_thread_run_until(takt_thread* thread, takt_task* task);
/// 1 if the caller is attached to `thread` or inside one of its tasks, and otherwise or for NULL,
/// 0.
TAKT_API int takt_thread_is_current(takt_thread* thread);

/// @}
/// @name Frames
/// @{

/// A burst of work, through which the workers stay ready. See takt::Frame.
typedef struct takt_frame takt_frame;

/// Opens a frame, which is late after `budget_ns`; 0 means a 60th of a second. `name` may be NULL,
/// and must last until the frame has ended.
TAKT_API takt_result takt_frame_begin(takt_scheduler* scheduler, const char* name,
                                      int64_t budget_ns, takt_frame** frame);
/// Ends the frame, and frees it. This waits for no task.
TAKT_API void takt_frame_end(takt_frame* frame);

/// @}
/// @name The console
/// @{

/// The address of a takt::Console: text commands that control a running scheduler.
typedef struct takt_console takt_console;
/// What a command that is running will answer.
typedef struct takt_reply takt_reply;

/// Carries out a command, and returns `TAKT_OK` unless it refuses. `arguments` and `reply` last
/// until it returns.
typedef takt_result (*takt_command_fn)(void* data, const char* const* arguments, size_t count,
                                       takt_reply* reply);
/// Is shown one command. The texts last until it returns.
typedef void (*takt_visit_fn)(void* data, const char* name, const char* usage, const char* help);

/// Makes a console that has the core's commands.
TAKT_API takt_result takt_console_create(takt_scheduler* scheduler, takt_console** console);
/// Frees the console.
TAKT_API void takt_console_destroy(takt_console* console);
/// Runs one line, and gives `TAKT_FAILED` if that is malformed or refused. In that case too,
/// `answer` gets a text for `takt_text_free`. It may be NULL.
TAKT_API takt_result takt_console_execute(takt_console* console, const char* line, char** answer);
/// The same for a script of one command a line. If any line is malformed, none runs.
TAKT_API takt_result takt_console_execute_script(takt_console* console, const char* script,
                                                 char** answer);
/// The same for a script in a file.
TAKT_API takt_result takt_console_execute_file(takt_console* console, const char* path,
                                               char** answer);
/// Calls `visit` for every command, in alphabetical order.
TAKT_API takt_result takt_console_list(takt_console* console, takt_visit_fn visit, void* data);
/// Adds or replaces a command. See takt::ConsoleCommand. The texts are copied, and `usage`, `help`
/// and `release` may be NULL. `release(data)` is called once: when the command has been replaced or
/// the console destroyed, or if this call fails.
TAKT_API takt_result takt_console_add(takt_console* console, const char* name, const char* usage,
                                      const char* help, takt_command_fn run, void* data,
                                      takt_fn release);
/// Adds `text` to a command's answer.
TAKT_API takt_result takt_reply_append(takt_reply* reply, const char* text);

/// @}

#if defined(__cplusplus)
}
#endif

// NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming)
