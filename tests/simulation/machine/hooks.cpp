// The simulated code is compiled for ThreadSanitizer, but linked with these instead of its runtime.
// So each of its accesses and allocations reaches the machine.

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "machine/memory.hpp"
#include "machine/threads.hpp"

namespace {

namespace sim = takt::simulation;

using sim::line_size;

void read(const void* begin, std::size_t size) noexcept {
  for (std::size_t at = 0; sim::processor.is_on && at < size; at += line_size)
    sim::load(static_cast<const std::byte*>(begin) + at);
}

void write(const void* begin, std::size_t size, sim::Site site) noexcept {
  for (std::size_t at = 0; sim::processor.is_on && at < size; at += line_size)
    sim::store(static_cast<const std::byte*>(begin) + at, site);
}

template <class T>
T atomic_load(const T* address) noexcept {
  if (sim::processor.is_on) sim::keep_in_step();
  read(address, sizeof(T));
  return *address;
}

// Returns the value before.
template <class T>
T atomic_update(T* address, sim::Site site, auto change) noexcept {
  if (sim::processor.is_on) sim::update(address, site);
  return std::exchange(*address, static_cast<T>(change(*address)));
}

// As on x86, only a sequentially consistent store waits for its line.
template <class T>
void atomic_store(T* address, T value, int order, sim::Site site) noexcept {
  if (sim::processor.is_on && order == __ATOMIC_SEQ_CST) {
    sim::update(address, site);
  } else if (sim::processor.is_on) {
    sim::keep_in_step();
    sim::store(address, site);
  }
  *address = value;
}

template <class T>
int compare_exchange(T* address, T* expected, T value, sim::Site site) noexcept {
  const T wanted = *expected;
  *expected = atomic_update(address, site, [=](T old) { return old == wanted ? value : old; });
  return static_cast<int>(*expected == wanted);
}

void* allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) {
  return sim::processor.is_on ? sim::allocate(size, alignment)
                              : std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

void deallocate(void* block) noexcept {
  if (!sim::is_allocated_here(block)) std::free(block);
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { deallocate(block); }
void operator delete(void* block, std::size_t) noexcept { deallocate(block); }
void operator delete(void* block, std::align_val_t) noexcept { deallocate(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { deallocate(block); }

#define CALLER sim::Site(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)))

// NOLINTBEGIN(readability-identifier-naming, *-macro-parentheses): the compilers chose the names
extern "C" {

#define PLAIN_HOOKS(size)                                                  \
  void __tsan_read##size(void* address) { read(address, size); }           \
  void __tsan_write##size(void* address) { write(address, size, CALLER); } \
  void __tsan_unaligned_read##size(void* address) { read(address, size); } \
  void __tsan_unaligned_write##size(void* address) { write(address, size, CALLER); }

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)

void __tsan_read_range(void* begin, std::size_t size) { read(begin, size); }
void __tsan_write_range(void* begin, std::size_t size) { write(begin, size, CALLER); }
void __tsan_vptr_read(void** address) { read(static_cast<void*>(address), 1); }
void __tsan_vptr_update(void** address, void*) { write(static_cast<void*>(address), 1, CALLER); }

void* __tsan_memset(void* to, int value, std::size_t size) {
  write(to, size, CALLER);
  return std::memset(to, value, size);
}
void* __tsan_memmove(void* to, const void* from, std::size_t size) {
  read(from, size);
  write(to, size, CALLER);
  return std::memmove(to, from, size);
}
[[gnu::alias("__tsan_memmove")]] void* __tsan_memcpy(void* to, const void* from, std::size_t size);

#define UPDATE_HOOK(bits, name, result)                                                       \
  std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* address,              \
                                                   std::uint##bits##_t value, int) {          \
    return atomic_update(address, CALLER, [=]([[maybe_unused]] auto old) { return result; }); \
  }

#define ATOMIC_HOOKS(bits, T)                                                                     \
  T __tsan_atomic##bits##_load(T* address, int) { return atomic_load(address); }                  \
  void __tsan_atomic##bits##_store(T* address, T value, int order) {                              \
    atomic_store(address, value, order, CALLER);                                                  \
  }                                                                                               \
  int __tsan_atomic##bits##_compare_exchange_strong(T* address, T* expected, T value, int, int) { \
    return compare_exchange(address, expected, value, CALLER);                                    \
  }                                                                                               \
  int __tsan_atomic##bits##_compare_exchange_weak(T* address, T* expected, T value, int, int) {   \
    return compare_exchange(address, expected, value, CALLER);                                    \
  }                                                                                               \
  T __tsan_atomic##bits##_compare_exchange_val(T* address, T expected, T value, int, int) {       \
    compare_exchange(address, &expected, value, CALLER);                                          \
    return expected;                                                                              \
  }                                                                                               \
  UPDATE_HOOK(bits, exchange, value)                                                              \
  UPDATE_HOOK(bits, fetch_add, old + value)                                                       \
  UPDATE_HOOK(bits, fetch_sub, old - value)                                                       \
  UPDATE_HOOK(bits, fetch_and, old& value)                                                        \
  UPDATE_HOOK(bits, fetch_or, old | value)                                                        \
  UPDATE_HOOK(bits, fetch_xor, old ^ value)

ATOMIC_HOOKS(8, std::uint8_t)
ATOMIC_HOOKS(16, std::uint16_t)
ATOMIC_HOOKS(32, std::uint32_t)
ATOMIC_HOOKS(64, std::uint64_t)

void __tsan_atomic_thread_fence(int) { sim::fence(); }
void __tsan_atomic_signal_fence(int) {}

void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
}
// NOLINTEND(readability-identifier-naming, *-macro-parentheses)
