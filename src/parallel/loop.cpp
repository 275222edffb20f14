#include "takt/detail/loop.hpp"

#include <algorithm>
#include <exception>

#include "parallel/await_helpers.hpp"
#include "parallel/plan.hpp"
#include "parallel/stripes.hpp"
#include "runtime/activation.hpp"
#include "runtime/errors.hpp"
#include "runtime/runtime.hpp"

namespace takt::detail {
namespace {

// One call of a blocking loop. It is also the invitation that helpers steal, and each helper
// invites more. It is pooled and counted, as an invitation may be taken up after the call has
// returned: the body and the origin are on the caller's stack, and only the holder of a chunk may
// touch them.
class alignas(cache_line) Loop : public Piece {
 public:
  static Loop& make(Context& caller, TaskOptions options, const Stripes::Plan& plan, ChunkFn body) {
    const std::size_t size = sizeof(Loop) + plan.stripes * sizeof(Stripes::Cursor);
    return *::new (caller.heap.allocate(size, alignof(Loop))) Loop(caller, options, plan, body);
  }

  std::exception_ptr lead(Context& context, std::size_t items) noexcept {
    const std::size_t invited = invite(context, 0);
    Stripes::Walk walk{stripes_, 0};
    Chunk first;
    const std::size_t own = walk.next(first) ? work(walk, first) : 0;
    const std::size_t withdrawn = withdraw(context, invited);
    await_helpers(
        context, [&] { return helped_.load(acquire) == items - own; },  // pairs with `help`
        [] { return false; });
    std::exception_ptr error = std::move(error_);
    let_go(context, 1 + withdrawn);
    return error;
  }

 private:
  Loop(Context& caller, TaskOptions options, const Stripes::Plan& plan, ChunkFn body) noexcept
      : Piece(&help, options),
        body_(body),
        caller_(&caller),
        origin_(caller.activation),
        stripes_(plan, reinterpret_cast<Stripes::Cursor*>(this + 1)) {}

  static void help(Context& context, Piece& piece, Handoff /*handoff*/) noexcept {
    auto& loop = static_cast<Loop&>(piece);
    const std::size_t slot = loop.slots_taken_.fetch_add(1, relaxed);  // only a number
    Stripes::Walk walk{loop.stripes_, slot};
    std::size_t withdrawn = 0;
    if (Chunk first; walk.next(first)) {
      const std::size_t invited = loop.invite(context, slot);
      std::size_t items = 0;
      {
        const Activation activation{context, loop, loop.origin_};
        items = loop.work(walk, first);
      }
      loop.helped_.fetch_add(items, release);  // pairs with `lead`
      loop.caller_->parker.unpark();
      withdrawn = loop.withdraw(context, invited);
    }
    loop.let_go(context, 1 + withdrawn);
  }

  // Without memory for an invitation, the loop does without the help.
  std::size_t invite(Context& context, std::size_t slot) noexcept {
    const std::size_t count = stripes_.plan().invitations(slot);
    JobDeque& forks = context.lanes.forks(priority());
    if (count == 0 || guarded([&] { forks.reserve(Stripes::most_invitations); })) return 0;
    references_.fetch_add(count, relaxed);  // the caller has one
    for (std::size_t at = 0; at < count; ++at) forks.push(this);
    context.runtime.announce_fork(priority(), static_cast<int>(slot + count));
    return count;
  }

  std::size_t withdraw(Context& context, std::size_t invited) noexcept {
    std::size_t count = 0;
    while (count < invited && context.lanes.forks(priority()).pop() != nullptr) ++count;
    return count;
  }

  // Returns how many items it ran, or kept from running.
  std::size_t work(Stripes::Walk& walk, Chunk chunk) noexcept {
    std::size_t items = 0;
    std::exception_ptr error = guarded([&] {
      do {
        items += chunk.end - chunk.begin;
        body_(chunk);
      } while (walk.next(chunk));
    });
    if (!error) return items;
    if (!failed_.exchange(true, relaxed)) error_ = std::move(error);  // published with the items
    return items + walk.abandon();
  }

  void let_go(Context& context, std::size_t count) noexcept {
    if (references_.fetch_sub(count, acq_rel) == count)
      free_pooled(&context.heap, *this);  // pairs with itself
  }

  ChunkFn body_;
  Context* caller_;
  Activation* origin_;
  Stripes stripes_;

  alignas(cache_line) Atomic<std::size_t> slots_taken_{1};
  Atomic<std::size_t> references_{1};
  Atomic<std::size_t> helped_{0};  // items that helpers have finished
  Atomic<bool> failed_{false};
  std::exception_ptr error_;
};

// More blocks balance a reduction better, and cost more values to keep and combine.
constexpr std::size_t most_blocks = 256;

}  // namespace

void run_loop(Runtime& runtime, const LoopOptions& options, std::size_t count, ChunkFn body) {
  if (count == 0) return;
  Context& context = runtime.context();
  const Stripes::Plan plan = plan_loop(runtime, options, count);
  if (plan.slots == 1 || (runtime.is_stopping() && context.activation == nullptr)) {
    return body({0, count, 0});
  }
  const TaskOptions as_piece{options.name, options.priority.value_or(context.fork_priority)};
  rethrow_if(Loop::make(context, as_piece, plan, body).lead(context, count));
}

Blocks cut_into_blocks(std::size_t count, std::size_t grain) noexcept {
  if (count == 0) return {0, 1, 0};
  const std::size_t size = std::max(grain, (count - 1) / most_blocks + 1);
  return {count, size, (count - 1) / size + 1};
}

std::byte* allocate_scratch(Runtime& runtime, std::size_t size, std::size_t alignment) {
  return runtime.context().heap.allocate(std::max(size, alignment), alignment);
}

void free_scratch(Runtime& runtime, std::byte* block) noexcept {
  runtime.context().heap.free(block);
}

}  // namespace takt::detail
