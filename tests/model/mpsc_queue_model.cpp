#include "sync/mpsc_queue.hpp"

#include <array>
#include <memory>
#include <new>

#include "model.hpp"
#include "queue/consumer_state.hpp"

namespace takt::model::mpsc_queue {
namespace {

struct Message {
  unsigned sender;
  unsigned number;
};

struct Label {};
constexpr std::size_t cells_of(const Label& /*label*/) { return 1; }
alignas(void*) constexpr Label label;

// Chunks of four cells, so that nearly every record is next to a jump.
constexpr std::size_t chunk_bytes = 4 * sizeof(void*);
using MpscQueue = detail::MpscQueue<Label, Message, chunk_bytes>;

struct Memory {
  static std::byte* allocate(std::size_t size, std::size_t alignment) {
    return static_cast<std::byte*>(::operator new(size, std::align_val_t{alignment}));
  }
  static void free(std::byte* block) { ::operator delete(block, std::align_val_t{chunk_bytes}); }
};

class Subject {
 public:
  ~Subject() {
    receive();
    expect(queue_.empty());
    shrink();
  }

  void send(unsigned sender, unsigned count, bool with_inline_records) {
    for (unsigned number = 1; number <= count; ++number) {
      const Message message{sender, number};
      if (with_inline_records && maybe()) {
        queue_.push_inline(memory_, label,
                           [&](MpscQueue::Cell* contents) { ::new (contents) Message{message}; });
      } else {
        queue_.push_pointer(memory_, *new Message{message});
      }
    }
  }

  /// Returns how many it got.
  unsigned receive() {
    unsigned count = 0;
    for (queue_.mark(); !queue_.at_mark(); ++count) {
      const MpscQueue::Record record = queue_.pop(memory_);
      if (record.type != nullptr) read(*std::launder(reinterpret_cast<Message*>(record.contents)));
      if (record.pointer != nullptr) read(*std::unique_ptr<Message>{record.pointer});
    }
    return count;
  }

  [[nodiscard]] bool empty() const { return queue_.empty(); }
  void shrink() { queue_.shrink(memory_); }

  void remove_pointers() {
    queue_.remove_pointers([] { return true; }, [](Message& pointer) { delete &pointer; });
  }

 private:
  void read(const Message& message) {
    expect(message.number > std::exchange(last_read_[message.sender], message.number));
  }

  Memory memory_;
  MpscQueue queue_;
  std::array<unsigned, 2> last_read_{};
};

MODEL(mpsc_queue, every_record_arrives_once_and_in_order, 7'500) {
  Subject queue;
  const Thread first{[&] { queue.send(0, 3, true); }};
  const Thread second{[&] { queue.send(1, 2, true); }};
  for (unsigned received = 0; received != 5; yield()) {
    received += queue.receive();
    if (maybe()) queue.shrink();
  }
}

MODEL(mpsc_queue, a_pointer_record_is_popped_or_removed_but_never_both, 7'500) {
  Subject queue;
  const Thread sender{[&] { queue.send(0, 5, maybe()); }};
  const Thread remover{[&] {
    for (int round = 0; round < 2; ++round) {
      dawdle();
      queue.remove_pointers();
    }
  }};
  for (int round = 0; round < 2; ++round) {
    dawdle();
    queue.receive();
    if (maybe()) queue.shrink();
  }
}

// The handshake of a named thread, without the rest of a scheduler.
MODEL(mpsc_queue, a_consumer_sees_a_push_or_its_producer_sees_the_wake_flag, 1'000) {
  using ConsumerState = detail::ConsumerState<int>;
  Subject queue;
  ConsumerState consumer{nullptr};
  consumer.clear(ConsumerState::Flag::wake);
  if (maybe()) queue.send(0, 1, false);  // the next push then needs no new chunk
  queue.receive();
  bool is_woken = false;
  const Thread producer{[&] {
    queue.send(1, 1, false);
    is_woken = consumer.has_any_flag();
  }};
  consumer.set(ConsumerState::Flag::wake);
  const bool sleeps = queue.empty();
  producer.join();
  expect(is_woken || !sleeps);
}

}  // namespace
}  // namespace takt::model::mpsc_queue
