#pragma once

#include <link.h>

#include <cstddef>
#include <span>

namespace takt::test {

/// The executable's own thread-locals. Fibers that stand for threads each need a copy.
struct ThreadLocals {
  /// Those of the calling thread.
  std::span<std::byte> live;
  /// What a new thread's begin with. The rest is zero.
  std::span<const std::byte> initial;
};

inline ThreadLocals find_thread_locals() noexcept {
  ThreadLocals found;
  const auto read_executable = [](dl_phdr_info* program, std::size_t, void* result) {
    for (const auto& segment : std::span{program->dlpi_phdr, program->dlpi_phnum}) {
      if (segment.p_type != PT_TLS) continue;
      // NOLINTNEXTLINE(*-no-int-to-ptr)
      const auto* image = reinterpret_cast<const std::byte*>(program->dlpi_addr + segment.p_vaddr);
      *static_cast<ThreadLocals*>(result) = {
          {static_cast<std::byte*>(program->dlpi_tls_data), segment.p_memsz},
          {image, segment.p_filesz}};
    }
    return 1;  // the executable comes first
  };
  dl_iterate_phdr(read_executable, &found);
  return found;
}

}  // namespace takt::test
