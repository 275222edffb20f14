#pragma once

#include <cstdint>

namespace takt::test {

/// Makes a scheduler, drives it from several threads with operations that `seed` chooses, shuts it
/// down and checks what became of every task. The seed fixes the operations, not their timing.
///
/// Returns how many tasks ran. A broken promise is printed with the seed, and aborts the program.
std::uint64_t run_random_program(std::uint32_t seed, int workers);

}  // namespace takt::test
