#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "takt/pipe.hpp"
#include "task/route.hpp"

namespace takt::detail {

/// The tasks that are queued in a pipe, in the order in which they will start. Every operation
/// takes constant time. It has no lock of its own.
class TicketQueue {
 public:
  explicit TicketQueue(PipeOrder order) noexcept : order_(order) {}

  [[nodiscard]] bool empty() const noexcept { return counts_ == decltype(counts_){}; }
  /// The priority of its most urgent task. It must not be empty.
  [[nodiscard]] Priority urgency() const noexcept {
    if (counts_[index(Priority::high)] != 0) return Priority::high;
    return counts_[index(Priority::normal)] != 0 ? Priority::normal : Priority::background;
  }

  [[nodiscard]] static bool is_listed(const Ticket& ticket) noexcept {
    return ticket.later != nullptr;
  }

  void push(Ticket& ticket, Priority priority) noexcept {
    ticket.priority = priority;
    ++counts_[index(priority)];
    Ticket*& first = ring_of(priority);
    if (first == nullptr) first = ticket.earlier = &ticket;
    Ticket& last = *first->earlier;
    ticket.earlier = &last;
    ticket.later = first;
    last.later = first->earlier = &ticket;
  }

  /// It must not be empty.
  [[nodiscard]] Ticket& pop() noexcept {
    Ticket& ticket = *ring_of(urgency());
    remove(ticket);
    return ticket;
  }

  /// In a queue that is ordered by priority, the ticket goes behind those that have its new one.
  void change_priority(Ticket& ticket, Priority priority) noexcept {
    if (priority == ticket.priority) return;
    if (order_ == PipeOrder::priority) {
      remove(ticket);
      return push(ticket, priority);
    }
    --counts_[index(ticket.priority)];
    ++counts_[index(priority)];
    ticket.priority = priority;
  }

 private:
  static std::size_t index(Priority priority) noexcept {
    return static_cast<std::size_t>(priority);
  }

  Ticket*& ring_of(Priority priority) noexcept {
    return rings_[order_ == PipeOrder::priority ? index(priority) : 0];
  }

  void remove(Ticket& ticket) noexcept {
    --counts_[index(ticket.priority)];
    Ticket*& first = ring_of(ticket.priority);
    if (first == &ticket) first = ticket.later != &ticket ? ticket.later : nullptr;
    ticket.earlier->later = ticket.later;
    ticket.later->earlier = ticket.earlier;
    ticket.earlier = ticket.later = nullptr;
  }

  std::array<Ticket*, 3> rings_{};  // the first ticket of each circular list
  std::array<std::uint32_t, 3> counts_{};
  PipeOrder order_;
};

}  // namespace takt::detail
