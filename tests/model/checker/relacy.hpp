#pragma once

// Relacy, without the macros that take over parts of the language. Its own `operator new` comes
// too, so a file that includes this must keep off the standard containers.

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <relacy/relacy.hpp>
#include <span>

#undef new
#undef delete
#undef malloc
#undef free

#include "checker/checker.hpp"

namespace takt::model {

using RelacyThread = rl::thread_info<most_threads>;

inline RelacyThread& running() noexcept { return *static_cast<RelacyThread*>(rl::ctx().threadx_); }

/// Adds a line to the trace.
void log(const char* text, const Where& where) noexcept;

/// Ends the execution.
void fail(const char* what, const void* code) noexcept;

/// A point at which another thread may run.
void step() noexcept;

/// What is known of one atomic: Relacy's record of its last few stores, and their values.
struct History : rl::atomic_data_impl<most_threads> {
  std::array<Word, rl::atomic_history_size> values{};
  bool is_freed = false;
};

/// Counts as a read of the variable, so that it races with its construction and its end. Null for
/// static storage, which is not checked.
History* history_of(Variable variable) noexcept;
/// Null if it has none yet.
History* existing_history_of(const void* address) noexcept;

// At the start of an execution, or of a thread.
void forget_memory() noexcept;
void forget_seq_cst_order() noexcept;
void add_stack() noexcept;

[[nodiscard]] bool has_leaked() noexcept;

}  // namespace takt::model
