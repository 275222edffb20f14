// Gives each address of the heap and the stacks a Relacy variable, which finds data races. No block
// is used twice in one execution, so any use after a free is found too.

#include "checker/relacy.hpp"

namespace takt::model {
namespace {

using Accesses = rl::var_data_impl<most_threads>;

constexpr std::size_t heap_bytes = std::size_t{8} << 20;
constexpr std::size_t stack_bytes = std::size_t{64} << 10;  // what Relacy gives a thread
constexpr std::size_t granule = 64;                         // no two blocks share one
constexpr std::size_t most_alignment = 65536;
constexpr std::size_t nowhere = ~std::size_t{0};

// Emptied for each execution.
template <class T, std::size_t Capacity>
class Table {
 public:
  T& add() noexcept {
    expect(size_ < Capacity);
    return *::new (&(*this)[size_++]) T;
  }
  T& operator[](std::size_t index) noexcept { return reinterpret_cast<T*>(storage_.data())[index]; }
  [[nodiscard]] std::uint32_t size() const noexcept { return size_; }
  void clear() noexcept { size_ = 0; }

 private:
  alignas(T) std::array<std::byte, Capacity * sizeof(T)> storage_;
  std::uint32_t size_;
};

// Allocating and freeing write to the block as a whole, and any other access reads it.
struct Block {
  Accesses accesses;
  bool is_freed = false;
};

// An access counts for the address at which it begins.
struct Cell {
  std::size_t place = nowhere;
  History* history = nullptr;
  Accesses accesses;
};

alignas(most_alignment) std::array<std::byte, heap_bytes> heap;
std::size_t heap_used;
std::size_t blocks_in_use;
std::array<const void*, most_threads> stacks;

Table<Block, 1 << 12> blocks;
Table<Cell, 1 << 16> cells;
Table<History, 1 << 13> histories;
std::array<std::uint16_t, heap_bytes / granule> block_at;
std::array<std::uint16_t, heap_bytes + most_threads * stack_bytes> cell_at;  // checked, not cleared

std::size_t offset(const void* address, const void* base) noexcept {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(base);
}

// Numbers the bytes of the heap, and then those of the stacks.
std::size_t place_of(const void* address) noexcept {
  if (!is_executing()) return nowhere;
  if (const std::size_t at = offset(address, heap.data()); at < heap_bytes) return at;
  for (std::size_t thread = 0; thread < stacks.size(); ++thread) {
    const std::size_t at = offset(address, stacks[thread]);
    if (at < stack_bytes) return heap_bytes + thread * stack_bytes + at;
  }
  return nowhere;
}

Cell* existing_cell(std::size_t place) noexcept {
  if (place == nowhere) return nullptr;
  const std::uint16_t index = cell_at[place];
  return index < cells.size() && cells[index].place == place ? &cells[index] : nullptr;
}

void record(Accesses& accesses, Access kind, const void* code) noexcept {
  const bool is_ordered = kind == Access::read ? accesses.Accesses::load(running())
                                               : accesses.Accesses::store(running());
  if (!is_ordered) fail("data race", code);
}

Cell& touch(std::size_t place, Access kind, const void* code) noexcept {
  if (place < heap_bytes) {
    Block& block = blocks[block_at[place / granule]];
    if (block.is_freed) fail("use after free", code);
    record(block.accesses, Access::read, code);
  }
  Cell* cell = existing_cell(place);
  if (cell == nullptr) {
    cell_at[place] = static_cast<std::uint16_t>(cells.size());
    cell = &cells.add();
    cell->place = place;
  }
  record(cell->accesses, kind, code);
  return *cell;
}

// Its first value was not stored by an atomic operation, so every thread may read it.
History& begin_history(Variable variable) noexcept {
  History& history = histories.add();
  for (History::history_record& record : history.history_) record.busy_ = false;
  history.current_index_ = History::history_size;
  History::history_record& first = history.history_[0];
  first = {};
  first.busy_ = true;
  std::ranges::fill(first.first_seen_order_, static_cast<rl::timestamp_t>(-1));
  std::memcpy(history.values.data(), variable.address, variable.size);
  return history;
}

}  // namespace

void forget_memory() noexcept {
  heap_used = blocks_in_use = 0;
  stacks = {};
  blocks.clear();
  cells.clear();
  histories.clear();
}

void add_stack() noexcept {
  const stack_t& stack = running().fiber_.fib.uc_stack;
  expect(stack.ss_size == stack_bytes);
  stacks[static_cast<std::size_t>(thread_number())] = stack.ss_sp;
}

bool has_leaked() noexcept { return blocks_in_use != 0; }

void access(const void* address, Access kind, const void* code) noexcept {
  const std::size_t place = place_of(address);
  if (place == nowhere) return;
  Cell& cell = touch(place, kind, code);
  if (kind == Access::write && cell.history != nullptr && !cell.history->is_freed)
    cell.history = nullptr;
}

// Most atomics are slots that are never used, so they get no cell until they are.
void construct(void* address) noexcept {
  if (Cell* const cell = existing_cell(place_of(address))) {
    record(cell->accesses, Access::write, __builtin_return_address(0));
    cell->history = nullptr;
  }
}

History* history_of(Variable variable) noexcept {
  const std::size_t place = place_of(variable.address);
  if (place == nowhere) return nullptr;
  Cell& cell = touch(place, Access::read, nullptr);
  if (cell.history == nullptr) cell.history = &begin_history(variable);
  if (cell.history->is_freed) fail("use of a pooled block after it was freed", nullptr);
  return cell.history;
}

History* existing_history_of(const void* address) noexcept {
  const Cell* const cell = existing_cell(place_of(address));
  return cell != nullptr ? cell->history : nullptr;
}

void* allocate(std::size_t size, std::size_t alignment) noexcept {
  if (!is_executing()) return nullptr;
  alignment = std::max(alignment, granule);
  const std::size_t begin = (heap_used + alignment - 1) / alignment * alignment;
  heap_used = begin + std::max<std::size_t>(size, 1);
  expect(heap_used <= heap_bytes);
  std::fill(block_at.begin() + begin / granule, block_at.begin() + (heap_used - 1) / granule + 1,
            static_cast<std::uint16_t>(blocks.size()));
  blocks.add().accesses.init(running());
  ++blocks_in_use;
  return &heap[begin];
}

bool deallocate(void* block, const void* code) noexcept {
  const std::size_t place = offset(block, heap.data());
  if (place >= heap_bytes) return false;
  Block& whole = blocks[block_at[place / granule]];
  if (whole.is_freed) fail("double free", code);
  record(whole.accesses, Access::write, code);
  whole.is_freed = true;
  --blocks_in_use;
  return true;
}

void recycle(const void* block, std::size_t size) noexcept {
  constexpr std::size_t largest = 4096;  // beyond that it is a new slab, which nobody has used
  const std::size_t begin = place_of(block);
  for (std::size_t at = 0; at < size && size <= largest; at += sizeof(std::uint32_t)) {
    Cell* const cell = existing_cell(begin + at);
    if (cell == nullptr) continue;
    record(cell->accesses, Access::write, __builtin_return_address(0));
    if (cell->history != nullptr) cell->history->is_freed = true;
  }
}

}  // namespace takt::model
