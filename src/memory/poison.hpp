#pragma once

// Lets AddressSanitizer see the use of a pooled block after it was freed.

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define TAKT_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TAKT_ADDRESS_SANITIZER
#endif
#endif

#if defined(TAKT_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
#endif

namespace takt::detail {

#if defined(TAKT_ADDRESS_SANITIZER)
inline constexpr bool poisons_blocks = true;
inline void poison(const void* block, std::size_t size) noexcept {
  __asan_poison_memory_region(block, size);
}
inline void unpoison(const void* block, std::size_t size) noexcept {
  __asan_unpoison_memory_region(block, size);
}
#else
inline constexpr bool poisons_blocks = false;
inline void poison(const void* /*block*/, std::size_t /*size*/) noexcept {}
inline void unpoison(const void* /*block*/, std::size_t /*size*/) noexcept {}
#endif

}  // namespace takt::detail
