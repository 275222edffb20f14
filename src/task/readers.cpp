#include "takt/detail/node_pointer.hpp"
#include "task/group_base.hpp"
#include "task/node.hpp"
#include "task/promise_readers.hpp"
#include "task/reader_count.hpp"

namespace takt::detail {
namespace {

// A coroutine or a promise keeps the count in its payload. Any other task has it in its body's last
// word.
ReaderCount& readers_of(Node& node) noexcept {
  if (node.kind() == Job::Kind::group_task) return *GroupBase::of(node).readers();
  if (node.kind() == Job::Kind::promise) return PromiseReaders::of(node).readers();
  return stored<ReaderCount>(node.storage() + node.body().size - BodyType::word);
}

}  // namespace

void construct_reader_count(std::byte* place) noexcept {
  static_assert(sizeof(ReaderCount) <= BodyType::word);
  static_assert(alignof(Node) > 1, "a handle keeps a flag in the lowest bit of a node's address");
  ::new (place) ReaderCount;
}

void add_reader(Node& node) noexcept { readers_of(node).add(); }

void drop_reader(Node& node) noexcept { readers_of(node).drop(); }

bool take_result(Node& node) noexcept { return readers_of(node).take(); }

bool take_result_or_drop_reader(Node& node) noexcept { return readers_of(node).take_or_drop(); }

}  // namespace takt::detail
