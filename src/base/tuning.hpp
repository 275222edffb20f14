#pragma once

// The constants that trade one kind of speed for another. No promise of takt's depends on them.

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace takt::detail::tuning {

using namespace std::chrono_literals;  // NOLINT(*-using-namespace, *-names-in-headers)

// Workers.

/// A worker takes older work after this many jobs in a row of its own. Fewer is fairer to tasks
/// behind one that keeps posting itself, and more keeps caches warm.
inline constexpr unsigned longest_streak = 128;

/// How many workers one push wakes. Each of them wakes more, so fewer costs the pushing thread
/// less, and more spreads a wide loop sooner.
inline constexpr int most_woken_at_once = 2;

/// An idle worker that is not the searcher tries so many deques before it waits for a call. More
/// needs fewer calls, and costs a cache miss for each.
inline constexpr std::size_t nearby_victims = 4;

/// The searcher's heart beats once in so many searches. While workers are on call, it looks for
/// forks only then. Fewer finds sooner a fork for which nobody was called, and takes more forks
/// from those who were.
inline constexpr unsigned searches_per_heartbeat = 32;

/// A worker on call takes over from a searcher whose heartbeat has stopped for this long. Less
/// makes up sooner for a preemption, and reads the searcher's cache line more often. It
/// should be no less than `longest_steal_backoff`, during which there is no heartbeat.
inline constexpr auto on_call_patience = 50us;

/// A standby thread ends once it has slept this long. Longer saves starting it again, and keeps
/// its stack longer.
inline constexpr auto standby_idle_time = 100ms;
/// The same for a thread of `launch_blocking`.
inline constexpr auto blocking_idle_time = 500ms;
/// How long `launch_blocking` waits for a thread whose task has ended, before it starts another.
inline constexpr auto wait_for_blocking_thread = 1ms;

/// How often the usable CPUs are counted again. Sooner follows a changed mask or quota sooner, and
/// costs a few system calls each time.
inline constexpr auto cpu_count_lifetime = 100ms;

/// What a steal costs the thief and its victim together, in cache misses. A thief backs off from
/// tasks that are shorter than this, so more leaves larger tasks waiting in their producer's deque.
inline constexpr auto steal_cost = 500ns;

/// A thief's pause doubles up to the first of these. While each pause brings it a large batch, the
/// pause goes on growing, up to the second. Longer makes larger batches, and delays the next task.
inline constexpr auto usual_steal_backoff = 7us;
inline constexpr auto longest_steal_backoff = 50us;

/// After this many searches in vain, a thief no longer backs off. More batches sparser streams, and
/// delays their tasks.
inline constexpr std::uint64_t searches_ending_backoff = 128;

/// A thief takes a batch of an awaited group's jobs only if it gets this many, as freezing the
/// deque costs about as much as this many steals.
inline constexpr std::size_t fewest_in_stolen_batch = 4;

/// A thief that must have a deque's oldest item waits this many spins for each other such thief.
/// Fewer lets them spoil each other's tries, and more leaves the deque unused in between.
inline constexpr int spins_per_rival_thief = 12;

/// A thief gives a worker this many spins to take its only task itself. More keeps more chains of
/// tasks on one core, and delays a task whose worker is still busy.
inline constexpr int spins_before_last_task = 8;

// Spinning.

/// Reading the clock costs about as much as one spin, and delays noticing work by as much.
inline constexpr unsigned spins_per_clock_reading = 8;

/// The thread that a spinning one waits for may need this very CPU. Yielding sooner lets it have
/// the CPU sooner, and leaves the spinning thread blind to new work for more of the time.
inline constexpr auto yield_interval = 10us;

/// How often `Backoff` spins before it yields. Fewer gives the CPU sooner to a thread that was
/// preempted inside a short lock, and makes more system calls for one that was not.
inline constexpr int backoff_spins = 64;
/// Its pauses double up to this many spins. More disturbs the awaited thread less, and notices
/// later that it has finished.
inline constexpr int longest_backoff_step = 16;
/// A thread that keeps losing the race for a spin lock stays away for up to this many spins. More
/// breaks up a larger crowd, and leaves the lock idle for longer as the crowd ends.
inline constexpr int longest_lock_absence = 512;

// Real-time schedulers.

/// The longest that a thread spins without sleeping, whatever `Config::spin` and frames ask for.
/// Longer bridges longer serial gaps in a callback, and keeps a CPU from ordinary threads
/// meanwhile.
inline constexpr auto longest_realtime_spin = 200us;

/// An idle worker must sleep this many times as long as it spins. More leaves ordinary threads more
/// of the machine, and wakes workers more often in a short period.
inline constexpr int sleep_per_realtime_spin = 3;

/// Like `backoff_spins`. It is larger, since a real-time thread gives way by sleeping.
inline constexpr int realtime_backoff_spins = 1024;

/// The first capacity of each deque. A graph never grows one: a thread whose deque is nearly full
/// runs further nodes itself. More costs memory for every thread.
inline constexpr std::uint32_t realtime_deque_slots = 4096;
/// The room that a graph leaves there, for the loops and graphs that its nodes launch.
inline constexpr std::uint32_t realtime_slots_spared = 256;

/// In place of `stale_entries_per_sweep`. Each entry keeps one of the blocks that are set aside.
inline constexpr std::size_t realtime_stale_entries = 8;

/// Each thread has at least this many blocks of each small size from the start, and this many of
/// each larger size up to the last. More lets a callback nest deeper before it allocates.
inline constexpr std::size_t small_blocks_stocked = 32;
inline constexpr std::size_t large_blocks_stocked = 2;
inline constexpr std::size_t largest_block_stocked = std::size_t{64} * 1024;

/// Every scheduler with a named thread keeps this many chunks of 4 KiB for the posts of real-time
/// threads. More lets a server fall further behind before a post allocates.
inline constexpr std::size_t chunks_reserved = 14;

/// A real-time thread's wait is in the wait report once it has slept this long. Sooner reports a
/// hang sooner, and lets the reporting thread hold up a callback that is merely slow.
inline constexpr auto realtime_wait_hidden = 1s;

// Queues.

/// A thread keeps this many of its oldest forks public, and pushes the rest privately. More makes
/// forced publishes rarer, and costs more joins their fences.
inline constexpr std::int32_t least_public_forks = 2;

/// A thief that finds more than this many items in a deque has the older half ceded to thieves.
/// Fewer disturbs a pushing owner less, and sends a popping one down its slow path more often.
inline constexpr std::int32_t fewest_before_ceding = 8;

/// A job that posts to its own group counts this many parts at once, and takes off later what it
/// has not used. More writes the group's count less often.
inline constexpr std::size_t parts_counted_ahead = 64;

/// A group's index that has filled up makes room for this many blocks for each worker. More is
/// swept less often, and makes each sweep longer.
inline constexpr std::size_t index_blocks_per_worker = 4;

/// How many generations of high-priority commands, each posted while the last ran, go ahead of one
/// normal command. More favours them, and holds normal commands up for longer.
inline constexpr int most_overtakes = 16;

// Moving threads between CPUs.

/// A thread whose CPU clock stands still for this long is taken to have been preempted. Less
/// rescues it sooner, and makes a spinning waiter read the clocks more often.
inline constexpr auto preemption_time = 20us;

/// During a frame, a sleeping waiter or an idle worker looks for preempted threads this often. Less
/// finds them sooner, and wakes the waiter more often.
inline constexpr auto rescue_interval = 200us;

/// A worker tries to leave a CPU that it shares at most this often. Less recovers sooner from a bad
/// move, and costs more where every CPU is shared.
inline constexpr auto move_interval = 100us;

/// An unnamed thread is taken to be on its CPU for this long after it has called takt. Longer
/// covers longer serial work, and keeps workers off CPUs that have fallen idle.
inline constexpr auto location_lifetime = 8ms;

// Waits.

/// How long the caller of a loop spins for its helpers before it looks for what they
/// need. Fewer joins in with their nested work sooner, and costs a brief loop more.
inline constexpr unsigned spins_before_searching = 64;

/// How long a waiter spins before it looks for queued work to lend its core to. Fewer leaves that
/// work waiting less, and more often puts a waiter to sleep just before its goal is reached.
inline constexpr unsigned spins_before_lending = 128;

/// How many other threads' waits a search follows, one behind the other, unless it must find work
/// that only its own thread can run. Beyond that it leaves the work to the threads in between. More
/// makes a long chain of waiting tasks cost more for each.
inline constexpr unsigned deepest_wait_followed = 8;

/// A search forgets what a cancelled task needed by starting again, but only once in so many steps.
/// More keeps that exact in larger waits, and makes each cancellation dearer.
inline constexpr std::size_t search_steps_per_restart = 256;

// Memory.

/// Free memory is looked over this often, and what two whole periods did not need goes back to the
/// memory resource. Shorter returns it sooner, and makes a rare large frame allocate again.
inline constexpr auto trim_period = 500ms;

/// Idle workers have this long to finish a pass of trimming before busy threads join in. Those work
/// on it for a slice at a time, this far apart. Longer or closer slices return memory sooner when
/// no worker is idle, and take more of a frame.
inline constexpr auto trim_grace = 100ms;
inline constexpr auto trim_slice = 500us;
inline constexpr auto trim_slice_interval = 4ms;

/// A busy thread looks whether trimming is overdue in one of so many waits, pumps, frames and jobs.
/// Fewer reads the clock more often, and returns memory sooner in a program that makes few calls.
inline constexpr unsigned calls_per_trim_check = 8;

/// Slabs come from the memory resource in regions of this many. A larger region loses less to
/// alignment, and one block that lives on keeps more memory.
inline constexpr std::size_t slabs_per_region = 8;

/// An arena grows by this share of what it holds, and by this many slabs at least. Growing by more
/// makes a late allocation less likely, and costs address space.
inline constexpr std::size_t growth_divisor = 32;
inline constexpr std::size_t least_slabs_at_once = 16;

/// An arena that holds this much looks through every heap for empty slabs before it grows. Less
/// lowers the peak, and makes ordinary frames pass slabs between threads.
inline constexpr std::size_t reuse_before_growing_bytes = std::size_t{4} << 20;

/// Spare slabs of each size are kept up to half the recent peak use, plus this. More lets frames
/// differ more without allocating.
inline constexpr std::size_t spare_bytes_kept = std::size_t{1} << 20;

/// A thread sends the blocks that it frees for another in batches of this size. A larger batch
/// takes the owner's cache line less often, and keeps more memory out of use.
inline constexpr std::size_t remote_free_bytes = 8192;

/// One step of trimming a heap enters this many batches of freed blocks in its maps, and takes this
/// many empty slabs out of it. More trims faster, and may keep the heap's owner waiting longer.
inline constexpr std::size_t batches_per_trim_step = 256;
inline constexpr std::size_t slabs_per_trim_step = 64;

/// A heap that has run out of blocks enters this many of the batches that other threads have freed.
/// More hands blocks out in a better order, and makes that one allocation slower.
inline constexpr std::size_t batches_per_refill = 4096;

/// Blocks come back cold from other cores, so a heap prefetches this far ahead. More hides a longer
/// latency, and fetches more in vain.
inline constexpr std::size_t blocks_fetched_ahead = 12;

/// The first capacity of a thread's deque of normal tasks, and of its other deques. More costs
/// memory for every thread, and saves growing in an early frame.
inline constexpr std::uint32_t first_normal_deque_slots = 1024;
inline constexpr std::uint32_t first_other_deque_slots = 128;

/// A running thread's deque keeps a buffer of up to this many slots. A larger buffer can be
/// trimmed, for which its owner takes a lock in each push and pop.
inline constexpr std::uint32_t deque_slots_kept = 16384;

/// The owner of such a buffer notes its size once in so many pushes. Fewer measures the peak more
/// exactly, and takes the thieves' cache line more often.
inline constexpr std::uint32_t pushes_per_size_sample = 256;

/// The timers' heap always keeps room for this many. More holds more memory after a burst.
inline constexpr std::size_t timers_kept = 512;

/// A growing buffer is trimmed once it has been at least this many times too large for two periods.
/// Less returns more memory, and makes uneven frames allocate.
inline constexpr std::uint32_t oversize_factor = 8;

/// The dependants that have ended early are unlinked from their prerequisites once there are this
/// many, plus as many as the last sweep found waiting. More sweeps less often, and holds more
/// memory.
inline constexpr std::size_t dead_edges_per_sweep = 64;

/// That second number is divided by this in each trim period. More frees a few dead edges sooner,
/// and walks a long list of live ones more often.
inline constexpr std::size_t sweep_allowance_decay = 4;

// Holding a lock for a batch. Larger batches lock less often, and hold up other threads for longer.

/// Slots of a deque that are looked at under one freeze.
inline constexpr unsigned jobs_per_freeze = 64;
/// Edges that are read under one hold of a node's lock.
inline constexpr std::size_t edges_per_lock = 32;

/// Tasks that were claimed out of order are swept from the deques in batches of this many. Fewer
/// holds less memory, and freezes the deques more often.
inline constexpr std::size_t stale_entries_per_sweep = 256;

// Priorities.

/// A task with more dependants than this is never lowered. More lowers more widely shared tasks,
/// and makes lowering each of their dependants slower.
inline constexpr std::size_t most_dependants_asked = 64;

// Recursion. More uses more stack, and defers less work to a list or the pool.

/// Tasks that are cancelled because the dependant of another held the last copy of their event or
/// promise, or because the coroutine that awaits them was.
inline constexpr int deepest_cancellation = 16;
/// Tasks that end because a task of another scheduler has ended.
inline constexpr int deepest_bridge_crossing = 8;
/// Coroutines that end because the one that they await has ended.
inline constexpr int deepest_coroutine_ending = 8;

// Loops. A loop's *cost* is the time that it would take on one thread.

/// A loop gets one helper for each of these in its cost, so a shorter loop runs on its caller
/// alone. Less shares smaller loops, and spends more of their time on handing items over.
inline constexpr auto loop_cost_per_helper = 4us;

/// A loop that costs less than this asks for no more threads than there are CPUs. Less helps
/// shorter loops whose items block, and wakes more threads that only wait for a CPU.
inline constexpr auto longest_brief_loop = 1ms;

/// The cost that is assumed for a loop without a prediction. More cuts it finer, which spreads a
/// narrower run of slow items, and slows the loop down if it is light.
inline constexpr auto unknown_loop_cost = 10ms;

/// What one more chunk is taken to cost, in `largest_chunk`'s balance of claims against idle time
/// at a loop's end. Less makes more and smaller chunks.
inline constexpr auto chunk_overhead = 200ns;

/// A chunk is at most one part in this many of what is left in its stripe. More balances uneven
/// items better at the end of a loop, and costs more claims.
inline constexpr std::size_t stripe_share = 4;

/// Chunks shrink towards the end of a loop, until they cost this. Less lets threads finish closer
/// together, and makes them compete more often for the last items.
inline constexpr auto shortest_chunk = 1us;

/// Even the lightest loop that is shared is cut into this many chunks. More spreads a narrower run
/// of items that have turned slow, and costs every call a claim and a reading of the clock for
/// each.
inline constexpr std::size_t fewest_chunks = 16;

/// A loop is cut no finer than this, however slow it seems. Its time may be a cost that each chunk
/// pays, such as waiting for a lock, and then every call would be cut finer than the last, and take
/// longer. More spreads a narrower run of slow items.
inline constexpr std::size_t most_chunks_per_thread = 1024;

/// A thread that has so few stripes left to look at does not ask which of them others have emptied.
/// More spares a narrow loop a shared cache line, and makes a wide one look at more empty stripes.
inline constexpr int stripes_seen_directly = 3;

/// A tiny loop first runs one item in `loop_sample_ratio`, at about this many places. More places
/// find a narrower run of slow items, and each costs two calls of the body.
inline constexpr std::size_t sample_points = 32;

/// A loop that is tiny with this many grains is taken for vector code, which has little room for a
/// branch to a slow path and loses most by being cut. Its sample has fewer places.
inline constexpr std::size_t vector_loop_grains = 2048;
inline constexpr std::size_t vector_sample_points = 8;

/// A larger ratio leaves less of a heavy loop to its caller alone, and overlooks a milder slowdown.
/// A loop with fewer grains than this has no sample to spare, and is always shared.
inline constexpr std::size_t loop_sample_ratio = 64;

/// A tiny loop then reads the clock this many times. More notices sooner the slow items that the
/// sample missed, at some 20 ns each.
inline constexpr std::size_t tiny_loop_steps = 2;

/// A chunk that takes this long may make the next ones smaller, and a thread that has worked this
/// much longer than the whole loop should cost calls all workers. Less corrects a loop sooner, and
/// mistakes more interrupts for slow items.
inline constexpr auto loop_overrun = 20us;

/// The share of a loop's predicted cost that is left after a cheaper call. More stays ready for
/// spikes that are further apart, and shares a loop for longer after it has become tiny again.
inline constexpr float loop_cost_decay = 0.875F;

// Graphs.

/// A derived edge is dropped if a path through this many preceding nodes implies it. More finds
/// more such edges in a large graph, and makes each node dearer to add.
inline constexpr std::size_t redundant_edge_window = 256;

/// Ready nodes start in order of rank if they cost this much on average, for each CPU that works on
/// them. Less orders finer graphs, whose threads then meet more often at the queue's lock.
inline constexpr auto ranked_node_cost_per_cpu = 1us;

/// A graph that costs less than this in all is left to the thread that waits for it. More spares
/// larger graphs the handing over, and leaves them without a second core.
inline constexpr auto tiny_graph_cost = 8us;

/// The pool takes over such a graph after twice its cost, plus this. Less helps sooner when it has
/// turned heavy or nobody waits, and more often takes it from a waiter that was on its way.
inline constexpr auto tiny_graph_grace = 4us;

/// Nodes that are too brief to time in every run are timed in one of so many. Fewer follows a drift
/// sooner, and reads the clock more.
inline constexpr unsigned runs_per_timing = 32;

/// Carried loops are called for strips of this many items, unless a call would then take less or
/// more than these times. A core can load only so much in the longer, which keeps a strip in its
/// cache however large an item is. Smaller strips suit a smaller cache, and spend more on calls.
inline constexpr std::size_t usual_strip_items = 256;
inline constexpr auto shortest_strip_call = 100ns;
inline constexpr auto longest_strip_call = 2us;

/// One range in this many is used to find out how the time divides among carried loops. Fewer is
/// more exact, and reads the clock more.
inline constexpr std::size_t ranges_per_sample = 8;

/// What one more range of a graph's loop is taken to cost. Less makes more and smaller ranges.
inline constexpr auto range_overhead = 1us;

/// A loop is not carried with earlier ones if the serial nodes that it would hold up could have
/// overlapped more than one part in this many of the carried loops' time. More protects shorter
/// overlaps, and sends the data through memory once more for them.
inline constexpr float overlap_share = 8;
/// An overlap shorter than this is never worth that.
inline constexpr auto shortest_overlap = 20us;

/// A graph's loop is cut into at most this many ranges, and all its loops together have room for
/// about so many. More balances more threads, and takes 16 bytes each.
inline constexpr std::size_t most_ranges = 512;
inline constexpr std::size_t ranges_per_graph = 65'536;

/// Each thread should have this many ranges at least. More shares items that have turned slow more
/// evenly, and carries fewer loops that have few items or unlike grains.
inline constexpr std::size_t ranges_per_thread = 4;

/// While carried loops are recorded or observed, each thread has at most this many ranges. More
/// keeps their ranges nearer to the size of a cache, and fills a recording sooner.
inline constexpr std::size_t watched_ranges_per_thread = 32;

/// Items that cost within this factor of the average count as average. Less follows costs more
/// closely, and lets noise move items between cores.
inline constexpr double usual_cost_ratio = 2;

/// A range starts early, on any core, if its items cost this many times the average, and together
/// more than one part in so many of a thread's share. Lower bars end a loop more evenly, and take
/// items for costly that were only in another core's cache, which then keeps them moving.
inline constexpr double costly_item_ratio = 6;
inline constexpr double costly_range_share = 32;

/// A recorded thread reads its CPU clock, which is a system call, at most this often. Less places
/// the time that it spent off the CPU more exactly, and makes recording dearer.
inline constexpr auto cpu_clock_interval = 250us;

/// A critical path names what kept a thread from a ready step if that took this long. Less explains
/// shorter delays, and lengthens the path.
inline constexpr auto shortest_explained_delay = 250us;

}  // namespace takt::detail::tuning
