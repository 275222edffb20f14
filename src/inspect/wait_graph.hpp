#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "os/os.hpp"
#include "takt/detail/function_ref.hpp"
#include "task/node.hpp"
#include "task/route.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// What keeps what from ending, read from a scheduler that may still be running. Its vertices are
/// the threads that were asleep in a wait as it was made, and the nodes that those need.
class WaitGraph {
 public:
  /// A node's address, or a sleeper's.
  using Key = const void*;

  struct Need {
    Key key;
    std::string words;  // they join the two titles, as in "starts after"
  };

  struct Vertex {
    std::string title;
    std::vector<Need> needs{};
    bool has_way_out = false;  // it could end without one of its needs
    std::string cause{};       // what holds it up, besides its needs
  };

  explicit WaitGraph(Runtime& runtime);
  WaitGraph(const WaitGraph&) = delete;
  WaitGraph& operator=(const WaitGraph&) = delete;
  ~WaitGraph() = default;

  /// Longest asleep first.
  [[nodiscard]] std::vector<Key> sleepers() const;
  /// Reads a node the first time that it is asked for. The result lasts as long as the graph.
  const Vertex& at(Key key);

  /// As in `event "loaded"`.
  [[nodiscard]] static std::string title_of(Node& node);
  /// Why a named thread is not getting on with its queues; empty if it is asleep in a wait.
  [[nodiscard]] std::string state_of(NamedState& named) const;

  /// Whether its server is asleep in a wait, outside all its queues.
  [[nodiscard]] bool is_left_by_a_wait(NamedState& named) const;

 private:
  // One activation on a sleeper's stack. These addresses are only compared.
  struct Entry {
    const Job* job;
    const Node* group;
    const OrderedQueue* queue;
    const Node* queue_home;
  };

  struct Sleeper {
    const Context* context = nullptr;
    std::string name;
    os::Deadline since;
    bool has_timeout = false;
    Node* goal = nullptr;
    const Job* raw_job = nullptr;  // of its loop or join, if it has no goal
    std::string subject;
    std::string inside;  // the innermost task
    std::vector<Entry> stack;
  };

  struct Release {
    void operator()(Node* node) const noexcept { node->release(nullptr); }
  };

  void add_sleeper(Context& context);
  [[nodiscard]] Vertex read(const Sleeper& sleeper) const;
  [[nodiscard]] Vertex read(Node& node);
  void add_prerequisites(Vertex& vertex, Node& node);
  void add_parts(Vertex& vertex, Node& node);
  void add_queue(Vertex& vertex, Node& node);
  [[nodiscard]] std::string why_unstarted(Priority priority) const;
  /// Adds the sleepers that have a `wanted` entry. False if there are none.
  bool add_holders(Vertex& vertex, const std::string& words,
                   FunctionRef<bool(const Entry&)> wanted) const;
  void add_need(Vertex& vertex, Node& node, const char* words);
  void keep(Node& node);

  Runtime* runtime_;
  std::vector<Sleeper> sleepers_;
  std::unordered_map<Key, std::unique_ptr<Node, Release>> nodes_;
  std::unordered_map<Key, Vertex> vertices_;
};

}  // namespace takt::detail
