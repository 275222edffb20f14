#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "base/atomic.hpp"
#include "named/named_state.hpp"
#include "takt/detail/graph_body.hpp"
#include "task/job.hpp"

namespace takt::detail {

/// Everything behind a `Graph`: the nodes as they were added, and the flat form that runs read.
class GraphState {
 public:
  using Index = std::uint32_t;
  /// Leaves a pending count a bit for its flag.
  static constexpr std::size_t most_nodes_or_edges = (std::size_t{1} << 31) - 1;

  /// A node as it was added.
  struct Spec {
    const BodyType* type = nullptr;
    std::byte* storage = nullptr;
    LoopOptions options{};
    Site site{};
    void (*call)(std::byte*) = nullptr;  // null for a loop
    NamedState* named = nullptr;         // null for the pool
    std::size_t (*items)(std::byte*) = nullptr;
    void (*call_chunk)(std::byte*, Chunk) = nullptr;

    [[nodiscard]] Label label() const noexcept {
      return {{options.name, options.priority.value_or(Priority::normal)}, site};
    }
  };

  /// A node as a run needs it, in one cache line, which threads share as they seldom write it.
  struct alignas(cache_line) Vertex : RawJob {
    using RawJob::RawJob;

    void (*call)(std::byte*) = nullptr;  // null if the node is run as a task of its own
    std::byte* storage = nullptr;
    Index predecessors = 0;
    Index first_successor = 0;  // they end where the next vertex's begin
    Index next = 0;             // for the thread that made it ready
  };

  /// The flat form. A run keeps a copy at hand.
  struct Flat {
    Vertex* vertices = nullptr;  // with one more at the end
    /// For each, its predecessors that have yet to end; back at all of them after each run. They
    /// lie together, so that one cache line that changes hands serves many vertices.
    Atomic<Index>* pending = nullptr;
    const Index* successors = nullptr;

    [[nodiscard]] Index index_of(const Vertex& vertex) const noexcept {
      return static_cast<Index>(&vertex - vertices);
    }
    [[nodiscard]] std::span<const Index> successors_of(const Vertex& vertex) const noexcept {
      return {successors + vertex.first_successor, successors + (&vertex + 1)->first_successor};
    }
  };

  /// `step` runs a vertex that was taken from a deque.
  GraphState(Runtime& runtime, RawJob::Step step);
  ~GraphState();
  GraphState(const GraphState&) = delete;
  GraphState& operator=(const GraphState&) = delete;

  [[nodiscard]] Runtime& runtime() const noexcept { return *runtime_; }

  Index add(Spec spec, Body body);
  void connect(Index first, Index second);
  /// @throws Error if the last run has not ended, or there is a cycle.
  void prepare_run();
  [[nodiscard]] Task<>& last_run() noexcept { return last_run_; }
  [[nodiscard]] std::string to_dot() const;

  // For a run.

  [[nodiscard]] std::span<const Index> roots() const noexcept { return roots_; }
  [[nodiscard]] Flat flat() const noexcept {
    return {vertices_.data(), pending_.data(), successors_.data()};
  }
  [[nodiscard]] const Spec& spec(Index index) const noexcept { return specs_[index]; }

 private:
  struct Link {
    Index first;
    Index second;
  };

  void refuse_if_running(const char* action) const;
  void flatten();
  void free_vertices() noexcept;
  void refuse_cycles() const;
  [[nodiscard]] std::string describe_cycle(std::span<const Index> pending) const;
  [[nodiscard]] std::string label(Index index) const;

  Runtime* runtime_;
  RawJob::Step step_;
  std::pmr::monotonic_buffer_resource bodies_;
  std::pmr::vector<Spec> specs_;
  std::pmr::vector<Link> links_;

  bool is_flat_ = false;
  std::span<Vertex> vertices_;
  std::span<Atomic<Index>> pending_;  // in the same block
  std::pmr::vector<Index> successors_;
  std::pmr::vector<Index> roots_;
  Task<> last_run_;
};

}  // namespace takt::detail
