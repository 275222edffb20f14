#pragma once

#include "takt/detail/push_macros.hpp"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "takt/after.hpp"
#include "takt/chunk.hpp"
#include "takt/detail/export.hpp"
#include "takt/detail/graph_body.hpp"
#include "takt/executor.hpp"
#include "takt/uses.hpp"

namespace takt {

class NamedThread;
class Scheduler;

/// Tasks and their order, built once and launched every frame without allocating.
///
/// A node that is given `Uses` follows the earlier nodes that write what it uses, or read what it
/// writes, so a run has the effect of running such nodes in the order in which they were added.
/// `connect` adds further order. In each run a node starts when all its predecessors have ended,
/// and is skipped if one of them failed. Only carried loops overlap: see `add_for`.
///
/// One thread at a time may use a graph. Changing or launching it during a run is an `Error`.
class TAKT_API Graph {
 public:
  /// Names a node of the graph that returned it.
  class Node {
   private:
    friend Graph;
    const detail::GraphState* graph_ = nullptr;
    std::uint32_t index_ = 0;
  };

  /// An empty graph.
  explicit Graph(Scheduler& scheduler);
  /// Waits for the last run.
  ~Graph();

  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  /// Adds a node that calls `fn` in the pool, once in each run.
  template <Launchable F>
  Node add(TaskOptions options, const Uses& uses, F&& fn,
           detail::Site site = detail::Site::current()) {
    return add_node(nullptr, {options, site}, uses,
                    detail::graph_body(detail::as_object(std::forward<F>(fn))));
  }
  /// @overload
  template <std::same_as<Uses> U, Launchable F>
  Node add(const U& uses, F&& fn, detail::Site site = detail::Site::current()) {
    return add(TaskOptions{}, uses, std::forward<F>(fn), site);
  }
  /// @overload
  template <Launchable F>
  Node add(TaskOptions options, F&& fn, detail::Site site = detail::Site::current()) {
    return add(options, Uses{}, std::forward<F>(fn), site);
  }
  /// @overload
  template <Launchable F>
  Node add(F&& fn, detail::Site site = detail::Site::current()) {
    return add(TaskOptions{}, std::forward<F>(fn), site);
  }

  /// Adds a node that calls `fn` from the main queue of `thread`.
  template <Launchable F>
  Node add_on(NamedThread& thread, TaskOptions options, const Uses& uses, F&& fn,
              detail::Site site = detail::Site::current()) {
    return add_node(&thread, {options, site}, uses,
                    detail::graph_body(detail::as_object(std::forward<F>(fn))));
  }
  /// @overload
  template <std::same_as<Uses> U, Launchable F>
  Node add_on(NamedThread& thread, const U& uses, F&& fn,
              detail::Site site = detail::Site::current()) {
    return add_on(thread, TaskOptions{}, uses, std::forward<F>(fn), site);
  }
  /// @overload
  template <Launchable F>
  Node add_on(NamedThread& thread, TaskOptions options, F&& fn,
              detail::Site site = detail::Site::current()) {
    return add_on(thread, options, Uses{}, std::forward<F>(fn), site);
  }
  /// @overload
  template <Launchable F>
  Node add_on(NamedThread& thread, F&& fn, detail::Site site = detail::Site::current()) {
    return add_on(thread, TaskOptions{}, std::forward<F>(fn), site);
  }

  /// Adds a node that is a parallel loop, like `launch_for`. `count` is an integer, or a callable
  /// that gives one in each run, as the node starts.
  ///
  /// Loops of equal count that conflict only through `reads_each` and `writes_each` are *carried*:
  /// they start together, and a thread takes a range of items through all of them in turn.
  template <detail::CountSource N, std::invocable<Chunk> F>
  Node add_for(const LoopOptions& options, const Uses& uses, N count, F&& body,
               detail::Site site = detail::Site::current()) {
    using Stored = detail::StoredLoop<N, std::decay_t<F>>;
    return add_loop(options, site, uses,
                    {detail::body_of<void>(Stored{std::move(count), std::forward<F>(body)}),
                     &Stored::items, &Stored::call, detail::Count<N>});
  }
  /// @overload
  template <std::same_as<Uses> U, detail::CountSource N, std::invocable<Chunk> F>
  Node add_for(const U& uses, N count, F&& body, detail::Site site = detail::Site::current()) {
    return add_for(LoopOptions{}, uses, std::move(count), std::forward<F>(body), site);
  }
  /// @overload
  template <detail::CountSource N, std::invocable<Chunk> F>
  Node add_for(const LoopOptions& options, N count, F&& body,
               detail::Site site = detail::Site::current()) {
    return add_for(options, Uses{}, std::move(count), std::forward<F>(body), site);
  }
  /// @overload
  template <detail::CountSource N, std::invocable<Chunk> F>
  Node add_for(N count, F&& body, detail::Site site = detail::Site::current()) {
    return add_for(LoopOptions{}, std::move(count), std::forward<F>(body), site);
  }

  /// Makes `second` wait for `first`.
  /// @throws Error if either is not a node of this graph.
  void connect(Node first, Node second);

  /// Does now what the first launch after a change would: it checks the graph, lays it out and
  /// takes its memory. An audio callback may then launch it: see docs/realtime.md.
  /// @throws Error as `launch` does.
  void prepare();

  /// Starts a run once `prerequisites` have ended. The task ends when all nodes have, and fails
  /// with the first exception. Cancelling it skips the nodes that have not started.
  /// @throws Error if the last run has not ended, or if there is a cycle, naming its nodes.
  Task<> launch(TaskOptions options, const Prerequisites auto& prerequisites,
                detail::Site site = detail::Site::current()) {
    return launch_after({options, site}, detail::NodeList::of(prerequisites));
  }
  /// @overload
  Task<> launch(const Prerequisites auto& prerequisites,
                detail::Site site = detail::Site::current()) {
    return launch({}, prerequisites, site);
  }
  /// @overload
  Task<> launch(TaskOptions options = {}, detail::Site site = detail::Site::current()) {
    return launch_after({options, site}, {});
  }

  /// The graph in Graphviz's DOT language, with the edges that follow from `Uses`. Those between
  /// loops that can be carried are labelled.
  [[nodiscard]] std::string to_dot() const;

 private:
  Node add_node(NamedThread* thread, detail::Label label, const Uses& uses, detail::GraphBody body);
  Node add_loop(const LoopOptions& options, detail::Site site, const Uses& uses,
                detail::GraphLoop loop);
  [[nodiscard]] Node node_at(std::uint32_t index) const noexcept;
  Task<> launch_after(detail::Label label, const detail::NodeList& prerequisites);

  detail::GraphState* impl_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
