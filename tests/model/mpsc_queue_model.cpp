#include "sync/mpsc_queue.hpp"

#include <array>
#include <memory>
#include <new>

#include "model.hpp"

namespace takt::model::mailbox {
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
    expect(box_.empty());
    shrink();
  }

  void send(unsigned sender, unsigned count, bool with_letters) {
    for (unsigned number = 1; number <= count; ++number) {
      const Message message{sender, number};
      if (with_letters && maybe()) {
        box_.push_inline(memory_, label,
                         [&](MpscQueue::Cell* contents) { ::new (contents) Message{message}; });
      } else {
        box_.push_pointer(memory_, *new Message{message});
      }
    }
  }

  /// Returns how many it got.
  unsigned receive() {
    unsigned count = 0;
    for (box_.mark(); !box_.at_mark(); ++count) {
      const MpscQueue::Record record = box_.pop(memory_);
      if (record.type != nullptr) read(*std::launder(reinterpret_cast<Message*>(record.contents)));
      if (record.pointer != nullptr) read(*std::unique_ptr<Message>{record.pointer});
    }
    return count;
  }

  void shrink() { box_.shrink(memory_); }

  void remove_pointers() {
    box_.remove_pointers([] { return true; }, [](Message& pointer) { delete &pointer; });
  }

 private:
  void read(const Message& message) {
    expect(message.number > std::exchange(last_read_[message.sender], message.number));
  }

  Memory memory_;
  MpscQueue box_;
  std::array<unsigned, 2> last_read_{};
};

MODEL(mpsc_queue, every_record_arrives_once_and_in_order, 7'500) {
  Subject box;
  const Thread first{[&] { box.send(0, 3, true); }};
  const Thread second{[&] { box.send(1, 2, true); }};
  for (unsigned received = 0; received != 5; yield()) {
    received += box.receive();
    if (maybe()) box.shrink();
  }
}

MODEL(mpsc_queue, a_parcel_is_popped_or_removed_but_never_both, 7'500) {
  Subject box;
  const Thread sender{[&] { box.send(0, 5, maybe()); }};
  const Thread remover{[&] {
    for (int round = 0; round < 2; ++round) {
      dawdle();
      box.remove_pointers();
    }
  }};
  for (int round = 0; round < 2; ++round) {
    dawdle();
    box.receive();
    if (maybe()) box.shrink();
  }
}

}  // namespace
}  // namespace takt::model::mailbox
