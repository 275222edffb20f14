#include "machine/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "machine/threads.hpp"

namespace takt::simulation {
namespace {

// The program's static data lies below the heap. Anything above it, such as a thread-local, is
// taken to be the running thread's own.
constexpr std::uintptr_t heap_begin = std::uintptr_t{2} << 30U;
constexpr std::uintptr_t heap_end = std::uintptr_t{4} << 30U;

// How far a thread may run ahead of the others on lines that it has. A write takes longer than this
// to reach it anyway, and switching threads for every access would be slow.
constexpr Time largest_lead = 30ns;

struct Line {
  std::uint64_t holders;  // a bit for each core
  Time free_at;           // when it can begin another transfer
  Time arrives_at;        // at the core that prefetched it
  LineCounts counts;
  int prefetcher;
  int last_writer;
  bool is_modified;  // the next transfer must come from the writer's cache
};

enum class Purpose : std::uint8_t { read, write };

void* map(std::uintptr_t address, std::size_t size) noexcept {
  const int place = address != 0 ? MAP_FIXED_NOREPLACE : 0;
  // NOLINTNEXTLINE(*-no-int-to-ptr)
  void* const memory = mmap(reinterpret_cast<void*>(address), size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | place, -1, 0);
  if (memory != MAP_FAILED) return memory;
  std::perror("simulation: mmap");
  std::abort();
}

auto* const heap = static_cast<std::byte*>(map(heap_begin, heap_end - heap_begin));
auto* const all_lines = static_cast<Line*>(map(0, heap_end / line_size * sizeof(Line)));
std::size_t heap_used = 0;
std::vector<Line*> counted_lines;

std::uint64_t own_bit() noexcept { return std::uint64_t{1} << processor.core; }

// Null if the access needs no transfer. Caches have no limit, and a line that no core has is free.
Line* missed_line(const void* address, Purpose purpose) noexcept {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  if (at >= heap_end) return nullptr;
  Line& line = all_lines[at / line_size];
  if (line.holders == 0) line.holders = own_bit();
  const bool is_hit =
      purpose == Purpose::read ? (line.holders & own_bit()) != 0 : line.holders == own_bit();
  return is_hit ? nullptr : &line;
}

// Joins the line's queue, and returns when the line will arrive.
Time request(Line& line, Purpose purpose) noexcept {
  let_others_catch_up();
  const Costs& costs = processor.costs;
  const Time start = std::max(processor.now, line.free_at);
  const bool was_modified = std::exchange(line.is_modified, purpose == Purpose::write);
  line.free_at = start + (was_modified || line.is_modified ? costs.transfer : costs.copy);
  if (line.counts.transfers++ == 0) counted_lines.push_back(&line);
  return start + costs.transfer;
}

// For a thread that goes on meanwhile.
Time request_ahead(Line& line, Purpose purpose) noexcept {
  const Time arrival = request(line, purpose);
  spend(processor.costs.transfer / processor.costs.transfers_in_flight);
  return arrival;
}

void receive(Line& line, Purpose purpose) noexcept {
  line.holders = own_bit() | (purpose == Purpose::read ? line.holders : 0);
}

void note_writer(Line& line, Site site) noexcept {
  line.counts.writer = site;
  if (std::exchange(line.last_writer, processor.core) != processor.core) ++line.counts.handovers;
}

void wait_for(Line& line, Purpose purpose) noexcept {
  const Time arrival = request(line, purpose);
  line.counts.picoseconds += (arrival - processor.now).count();
  processor.now = arrival;
  let_others_catch_up();
  receive(line, purpose);
}

// When a line that the thread has will be there, if it has only been prefetched so far.
Time arrival_of(const void* address) noexcept {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  if (at >= heap_end) return {};
  const Line& line = all_lines[at / line_size];
  return line.prefetcher == processor.core ? line.arrives_at : Time{};
}

void prefetch(const void* address, Purpose purpose) noexcept {
  spend(processor.costs.access);
  Line* const line = missed_line(address, purpose);
  if (line == nullptr) return;
  const Time arrival = request_ahead(*line, purpose);
  line->arrives_at = arrival;
  line->prefetcher = processor.core;
  receive(*line, purpose);
}

}  // namespace

void* allocate(std::size_t size, std::size_t alignment) noexcept {
  alignment = std::max(alignment, line_size);
  const std::size_t begin = (heap_used + alignment - 1) / alignment * alignment;
  heap_used = begin + std::max<std::size_t>(size, 1);
  if (heap_used <= heap_end - heap_begin) return heap + begin;
  std::fputs("simulation: the machine has run out of memory\n", stderr);
  std::abort();
}

bool is_allocated_here(const void* block) noexcept {
  const auto at = reinterpret_cast<std::uintptr_t>(block);
  return at >= heap_begin && at < heap_end;
}

void load(const void* address) noexcept {
  if (Line* const line = missed_line(address, Purpose::read)) return wait_for(*line, Purpose::read);
  processor.now = std::max(processor.now + processor.costs.access, arrival_of(address));
}

void store(const void* address, Site site) noexcept {
  spend(processor.costs.access);
  Time arrival = arrival_of(address);
  if (Line* const line = missed_line(address, Purpose::write)) {
    arrival = request_ahead(*line, Purpose::write);
    receive(*line, Purpose::write);
    note_writer(*line, site);
  }
  processor.stores_done = std::max(processor.stores_done, arrival);
}

void update(const void* address, Site site) noexcept {
  processor.now = std::max(processor.now, arrival_of(address));
  fence();
  keep_in_step();
  if (Line* const line = missed_line(address, Purpose::write)) {
    wait_for(*line, Purpose::write);
    note_writer(*line, site);
  }
}

void fence() noexcept {
  processor.now = std::max(processor.now, processor.stores_done) + processor.costs.locked;
}

void prefetch_for_load(const void* address) noexcept { prefetch(address, Purpose::read); }
void prefetch_for_store(const void* address) noexcept { prefetch(address, Purpose::write); }

void keep_in_step() noexcept {
  if (processor.now - largest_lead > processor.next_event) let_others_catch_up();
}

void pause() noexcept { spend(processor.costs.pause); }

std::uint64_t read_ticks() noexcept {
  spend(processor.costs.ticks);
  return static_cast<std::uint64_t>(processor.now / 1ns);
}

std::vector<LineCounts> take_line_counts() {
  std::vector<LineCounts> counts;
  counts.reserve(counted_lines.size());
  for (Line* const line : std::exchange(counted_lines, {}))
    counts.push_back(std::exchange(line->counts, {.writer = line->counts.writer}));
  return counts;
}

}  // namespace takt::simulation
