#include "task/dead_edges.hpp"

#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"

namespace takt::detail {
namespace {

// The edge's prerequisite with a new reference, or null if that has ended.
Node* retain_pending_prerequisite(Node& node, const Edge& edge) noexcept {
  if (edge.prerequisite.load(relaxed) == nullptr) return nullptr;
  const State state = node.state().lock();
  Node* prerequisite = edge.prerequisite.load(relaxed);
  if (prerequisite != nullptr && prerequisite->state().load().has_ended()) prerequisite = nullptr;
  if (prerequisite != nullptr) prerequisite->retain();
  node.state().unlock(state, state.has_waiters());
  return prerequisite;
}

struct Unlinked {
  Edge* dead = nullptr;  // a chain
  std::size_t live = 0;
};

// The newest edge stays even if it is dead, since other threads may be pushing onto it.
Unlinked unlink_dead_edges(Node& prerequisite) noexcept {
  Unlinked result;
  const State state = prerequisite.state().lock();
  Edge* kept = !state.has_ended() ? prerequisite.successors().newest() : nullptr;
  while (Edge* const edge = kept != nullptr ? kept->next : nullptr) {
    if (edge->successor->state().load().awaits_edges()) {
      kept = edge;
      ++result.live;
    } else {
      kept->next = std::exchange(edge->next, result.dead);
      result.dead = edge;
      // Before the prerequisite can fail, or the edge would seem to hold that failure.
      edge->prerequisite.store(nullptr, relaxed);
    }
  }
  prerequisite.state().unlock(state, state.has_waiters());
  return result;
}

}  // namespace

DeadEdges::~DeadEdges() {
  for (Entry* rest = prerequisites_.take(); rest != nullptr;) {
    rest->prerequisite->release(nullptr);
    free_pooled(nullptr, *std::exchange(rest, rest->next));
  }
}

void DeadEdges::add(Heap& heap, Node& node, std::span<const Edge> edges, Signal signal,
                    FunctionRef<bool(Node&)> cancel_if_private) noexcept {
  if (node.state().load().pending() == 0) return;
  std::size_t count = 0;
  for (const Edge& edge : edges) {
    Node* const prerequisite = retain_pending_prerequisite(node, edge);
    if (prerequisite == nullptr) continue;
    if (cancel_if_private(*prerequisite)) {
      prerequisite->release(&heap);
    } else {
      list(heap, *prerequisite);
      ++count;
    }
  }
  if (count != 0 && dead_.fetch_add(count, relaxed) + count >=
                        allowance_.load(relaxed) + tuning::dead_edges_per_sweep) {
    sweep(heap, signal);
  }
}

// Takes over the caller's reference. If there is no memory for an entry, the dead edge stays until
// another edge of that prerequisite dies.
void DeadEdges::list(Heap& heap, Node& prerequisite) noexcept {
  if (prerequisite.state().mark_for_sweep()) {
    const auto push = [&] {
      static_cast<void>(prerequisites_.push(&make_pooled<Entry>(heap, nullptr, &prerequisite)));
    };
    if (!guarded(push)) return;
    prerequisite.state().unmark_for_sweep();
  }
  prerequisite.release(&heap);
}

// The allowance decays instead of being reset, so that one dead edge in a long list does not have
// that list walked in every period.
void DeadEdges::trim(Heap& heap, Signal signal) noexcept {
  const std::size_t allowance = allowance_.load(relaxed) / tuning::sweep_allowance_decay;
  allowance_.store(allowance, relaxed);
  if (dead_.load(relaxed) > allowance) sweep(heap, signal);
}

// An entry's reference to its prerequisite is kept until the unlinked edges are signalled, as `add`
// may be following one of those edges.
void DeadEdges::sweep(Heap& heap, Signal signal) noexcept {
  dead_.store(0, relaxed);
  std::size_t live = 0;
  for (Entry* rest = prerequisites_.take(); rest != nullptr;) {
    Node& prerequisite = *rest->prerequisite;
    free_pooled(&heap, *std::exchange(rest, rest->next));
    prerequisite.state().unmark_for_sweep();
    Unlinked edges = unlink_dead_edges(prerequisite);
    live += edges.live;
    while (edges.dead != nullptr) signal(*std::exchange(edges.dead, edges.dead->next));
    prerequisite.release(&heap);
  }
  allowance_.store(live, relaxed);
}

}  // namespace takt::detail
