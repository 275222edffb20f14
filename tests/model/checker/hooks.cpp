// The code under test is compiled for ThreadSanitizer, but linked with these instead of its
// runtime. So every plain access of the shipping code reaches Relacy, as does every allocation.

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "checker/checker.hpp"

namespace {

using takt::model::Access;

void access_range(const void* begin, std::size_t size, Access kind, const void* code) noexcept {
  for (std::size_t at = 0; at < size; at += sizeof(void*)) {
    takt::model::access(static_cast<const std::byte*>(begin) + at, kind, code);
  }
}

void* allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) {
  void* const block = takt::model::allocate(size, alignment);
  return block != nullptr ? block
                          : std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

void deallocate(void* block, const void* code) noexcept {
  if (!takt::model::deallocate(block, code)) std::free(block);
}

}  // namespace

#define CALLER __builtin_return_address(0)

void* operator new(std::size_t size) { return allocate(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { deallocate(block, CALLER); }
void operator delete(void* block, std::size_t) noexcept { deallocate(block, CALLER); }
void operator delete(void* block, std::align_val_t) noexcept { deallocate(block, CALLER); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept {
  deallocate(block, CALLER);
}

// NOLINTBEGIN(readability-identifier-naming, *-macro-parentheses): the compilers chose the names
extern "C" {

#define ACCESS_HOOKS(prefix, size)                                                              \
  void prefix##read##size(void* address) { access_range(address, size, Access::read, CALLER); } \
  void prefix##write##size(void* address) { access_range(address, size, Access::write, CALLER); }

ACCESS_HOOKS(__tsan_, 1)
ACCESS_HOOKS(__tsan_, 2)
ACCESS_HOOKS(__tsan_, 4)
ACCESS_HOOKS(__tsan_, 8)
ACCESS_HOOKS(__tsan_, 16)
ACCESS_HOOKS(__tsan_unaligned_, 2)
ACCESS_HOOKS(__tsan_unaligned_, 4)
ACCESS_HOOKS(__tsan_unaligned_, 8)
ACCESS_HOOKS(__tsan_unaligned_, 16)

void __tsan_read_range(void* begin, std::size_t size) {
  access_range(begin, size, Access::read, CALLER);
}
void __tsan_write_range(void* begin, std::size_t size) {
  access_range(begin, size, Access::write, CALLER);
}
void __tsan_vptr_read(void** address) { takt::model::access(address, Access::read, CALLER); }
void __tsan_vptr_update(void** address, void* value) {
  if (*address != value) takt::model::access(address, Access::write, CALLER);
}

void* __tsan_memset(void* to, int value, std::size_t size) {
  access_range(to, size, Access::write, CALLER);
  return std::memset(to, value, size);
}
void* __tsan_memmove(void* to, const void* from, std::size_t size) {
  access_range(from, size, Access::read, CALLER);
  access_range(to, size, Access::write, CALLER);
  return std::memmove(to, from, size);
}
[[gnu::alias("__tsan_memmove")]] void* __tsan_memcpy(void* to, const void* from, std::size_t size);

// The standard library's own atomics, such as a shared pointer's counts, are not under test.
#define ATOMIC_HOOKS(bits, T)                                   \
  T __tsan_atomic##bits##_load(T* address, int) {               \
    takt::model::synchronize(address);                          \
    return *address;                                            \
  }                                                             \
  void __tsan_atomic##bits##_store(T* address, T value, int) {  \
    takt::model::synchronize(address);                          \
    *address = value;                                           \
  }                                                             \
  T __tsan_atomic##bits##_fetch_add(T* address, T value, int) { \
    takt::model::synchronize(address);                          \
    return static_cast<T>((*address += value) - value);         \
  }

ATOMIC_HOOKS(8, std::uint8_t)
ATOMIC_HOOKS(32, std::uint32_t)
ATOMIC_HOOKS(64, std::uint64_t)

// For `std::weak_ptr::lock`.
int __tsan_atomic32_compare_exchange_weak(std::uint32_t* address, std::uint32_t* expected,
                                          std::uint32_t value, int, int) {
  const std::uint32_t before = __tsan_atomic32_load(address, 0);
  if (before == *expected) *address = value;
  return static_cast<int>(std::exchange(*expected, before) == before);
}

void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
}
// NOLINTEND(readability-identifier-naming, *-macro-parentheses)
