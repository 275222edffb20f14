#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/errors.hpp"
#include "base/recent_peak.hpp"
#include "base/tuning.hpp"
#include "os/os.hpp"
#include "os/realtime.hpp"
#include "sync/backoff.hpp"
#include "sync/deque_buffer.hpp"
#include "sync/spin_lock.hpp"

namespace takt::detail {

/// A growing Chase-Lev deque of pointers. Its owner pushes and pops at the bottom; any thread
/// steals from the top.
///
/// A thread may also *freeze* it for a moment. No item leaves a frozen deque, so that thread can
/// look inside the items and take the ones it wants.
///
/// The owner may push items that it expects to pop as *private*, which costs it no fence. A thief
/// that reaches a private item must first *force a publish*, which costs a far heavier fence.
///
/// Any thread may *trim* a deque that has grown, with no help from its owner. See README.md.
template <class T>
class Deque {
 public:
  using Index = typename DequeBuffer<T>::Index;

  /// `capacity` is a power of two. Only growth beyond it draws on `memory`.
  Deque(std::pmr::memory_resource& memory, Index capacity, Index first = 0)
      : top_(top_word(first, 0)),
        first_buffer_(DequeBuffer<T>::make(*std::pmr::new_delete_resource(), capacity)),
        buffer_(first_buffer_),
        bottom_(first),
        known_top_(first),
        memory_(&memory) {
    refresh_own_view();
  }

  ~Deque() {
    DequeBuffer<T>::destroy(replaced_);
    if (buffer_.load(relaxed) != first_buffer_) DequeBuffer<T>::destroy(buffer_.load(relaxed));
    DequeBuffer<T>::destroy(first_buffer_);
  }
  Deque(const Deque&) = delete;
  Deque& operator=(const Deque&) = delete;

  // The owner's side.

  /// Makes room for `count` pushes, 1 or more. If the deque can be trimmed, `count` is at most half
  /// its first capacity. Throws what the memory resource throws.
  TAKT_FAST_PATH void reserve(Index count = 1) {
    if (bottom_.load(relaxed) - known_top_ + count - 1 > own_slots_.mask) [[unlikely]] {
      make_room(count);
    }
  }

  /// Whether `reserve(count)` would do without allocating.
  [[nodiscard]] bool has_room(Index count) const noexcept {
    return size() + count - 1 <= own_slots_.mask;
  }

  /// Needs room from `reserve`.
  TAKT_FAST_PATH void push(T* item) noexcept {
    if (must_lock_) [[unlikely]] {
      return push_under_lock(item);
    }
    push(own_slots_, bottom_.load(relaxed), item);
  }

  /// Lets `trim` replace a grown buffer of more than `capacity` slots. While the deque has such a
  /// buffer, its owner takes a lock in each push and pop. It is not for a deque with private items.
  void allow_trimming_above(Index capacity) noexcept {
    const std::lock_guard lock{buffer_lock_};
    capacity_kept_ = capacity;
    refresh_own_view();
  }

  /// Lets `push_private` make items private, once it has made `forced_publish_cost` public pushes
  /// since the last forced publish.
  void allow_private_pushes(Index forced_publish_cost) noexcept {
    forced_publish_cost_ = forced_publish_cost;
    public_pushes_left_.store(forced_publish_cost, relaxed);
  }

  /// Like `reserve` and `push`, and then calls `announce`, which wakes a thief. It skips that call
  /// if the item below is private: a thief that takes that item publishes this one too.
  TAKT_FAST_PATH void push_private(T* item, std::invocable<T&> auto announce) {
    const Slots slots = own_slots_;
    const Index bottom = bottom_.load(relaxed);
    if (bottom - known_top_ > slots.mask || !slots.holds_private(bottom - 1))
      return push_and_announce(item, announce);
    push(slots, bottom, as_private(item));
    light_fence();
    const Word top = top_.load(acquire);  // pairs with `thaw`
    if (is_frozen(top) || distance(index_of(top), bottom) <= least_public ||
        !slots.holds_private(bottom - 1) || slots.holds_private(index_of(top) + least_public - 1))
        [[unlikely]] {
      publish_and_announce(item, announce);
    }
  }

  /// Takes back `item` if it is the newest and still private. Call it at most once for each push,
  /// and before any `pop` for that push: the slot of a popped item still looks private.
  [[nodiscard]] TAKT_FAST_PATH bool pop_if_private(T* item) noexcept {
    const Index last = bottom_.load(relaxed) - 1;
    const Atomic<T*>& slot = own_slots_[last];
    if (slot.load(relaxed) != as_private(item)) return false;
    bottom_.store(last, release);  // as in `push`
    light_fence();
    // The first pairs with `thaw`.
    if (!is_frozen(top_.load(acquire)) && is_private(slot.load(relaxed))) [[likely]] {
      return true;
    }
    bottom_.store(last + 1, release);  // as in `push`
    return false;
  }

  /// Takes the newest item, or gives null if there is none.
  TAKT_FAST_PATH T* pop() noexcept {
    if (empty()) return nullptr;
    const OwnerLock lock{*this};
    T* const item = own_slots_.holds_private(bottom_.load(relaxed) - 1) ? nullptr : pop_last_slot();
    return item != nullptr ? item : pop_slowly();
  }

  /// Takes `item` if it is what was pushed last, and no other thread is in the way. It never takes
  /// another instead, as `pop` would if `extract` got there first.
  [[nodiscard]] bool pop_if_newest(const T* item) noexcept {
    if (empty()) return false;
    const OwnerLock lock{*this};
    return own_slots_[bottom_.load(relaxed) - 1].load(relaxed) == item &&
           pop_last_slot() != nullptr;
  }

  /// Reuses the *gaps*, or emptied slots, that `extract` has left at the bottom.
  void drop_newest_gaps() noexcept {
    const OwnerLock lock{*this};
    Frozen frozen = freeze();
    drop_newest_gaps(frozen);
    thaw(frozen);
  }

  // Any thread.

  /// An upper bound: it counts the gaps that `extract` has left.
  [[nodiscard]] std::size_t size() const noexcept {
    // Pairs with `thaw`: whoever sees a private item gone sees those that were pushed above it.
    const Index top = index_of(top_.load(acquire));
    const std::int32_t count = distance(top, bottom_.load(relaxed));
    return count > 0 ? static_cast<std::size_t>(count) : 0;
  }

  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// The position of the oldest item, and the one after the newest.
  [[nodiscard]] Index begin() const noexcept { return index_of(top_.load(relaxed)); }
  [[nodiscard]] Index end() const noexcept { return bottom_.load(relaxed); }
  [[nodiscard]] bool begins_before(Index position) const noexcept {
    return distance(index_of(top_.load(relaxed)), position) > 0;
  }

  /// Takes the oldest item, or gives null if there is none.
  T* steal() noexcept {
    Backoff backoff;
    for (;;) {
      Word top = top_.load(seq_cst);
      if (buffer_.load(relaxed) == first_buffer_)
        prefetch_to_read(&first_buffer_->slot(index_of(top)));
      if (distance(index_of(top), bottom_.load(seq_cst)) <= 0) return nullptr;
      if (is_frozen(top)) {
        backoff.pause();
        continue;
      }
      T* const item = peek(index_of(top));
      prefetch_to_read(item);
      if (is_private(item)) [[unlikely]] {
        force_publish();
      } else if (top_.compare_exchange_strong(top, top + one_item, seq_cst) && item != nullptr) {
        return item;
      }
    }
  }

  /// Moves the oldest items to `found`, up to the first that is private or not `wanted`. Returns
  /// how many. `wanted` may look inside them.
  std::size_t steal_while(std::predicate<T&> auto wanted, std::span<T*> found) noexcept {
    if (empty()) return 0;
    const Frozen frozen = freeze();
    const std::int32_t queued = std::max(0, distance(frozen.top, frozen.bottom));
    const auto most = static_cast<Index>(std::min(found.size(), static_cast<std::size_t>(queued)));
    const auto slot = [&](Index at) -> Atomic<T*>& { return frozen.buffer->slot(frozen.top + at); };
    for (Index at = 0; at < most; ++at) prefetch_to_read(slot(at).load(relaxed));
    Index count = 0;
    while (count < most && (found[count] = take_if(slot(count), wanted)) != nullptr) ++count;
    thaw(frozen);
    return count;
  }

  /// The same for one item, private or not. Gives null if there is none.
  T* steal_if(std::predicate<T&> auto wanted) noexcept {
    if (!empty() && is_private(peek(index_of(top_.load(relaxed))))) force_publish();
    T* item = nullptr;
    steal_while(wanted, {&item, 1});
    return item;
  }

  /// Looks at the `found.size()` positions from `first` on, and moves the items there that are
  /// `wanted` to `found`, oldest first. Returns how many. It passes over private items.
  std::size_t extract(Index first, std::predicate<T&> auto wanted, std::span<T*> found) noexcept {
    const Frozen frozen = freeze();
    const Index last = first + static_cast<Index>(found.size());
    const Index end = distance(last, frozen.bottom) > 0 ? last : frozen.bottom;
    std::size_t count = 0;
    for (Index at = distance(frozen.top, first) > 0 ? first : frozen.top; distance(at, end) > 0;
         ++at) {
      if (T* const item = take_if(frozen.buffer->slot(at), wanted)) found[count++] = item;
    }
    thaw(frozen);
    return count;
  }

  /// False only if the `count` positions from `first` on hold no item. Exact after a `full_fence`.
  [[nodiscard]] bool may_hold(Index first, Index count) const noexcept {
    // A pop that is under way has lowered the bottom by one, and may yet put it back.
    return begins_before(first + count) && distance(first, end()) >= 0;
  }

  /// Call it once a trim period. It replaces a buffer that has been far too large for two periods,
  /// and frees the replaced buffers that no thief is reading.
  void trim() noexcept {
    std::unique_lock lock{buffer_lock_};
    if (is_trimmable()) shrink();
    free_replaced(lock);
  }

 private:
  // The top's index, above a count of freezes and thaws. The count is odd while the deque is
  // frozen, and makes a thief that read its item before a freeze try again.
  using Word = std::uint64_t;
  static constexpr Word one_item = Word{1} << 32;

  static constexpr Word top_word(Index index, Index freezes) { return index * one_item + freezes; }
  static constexpr Index index_of(Word top) { return static_cast<Index>(top / one_item); }
  static constexpr bool is_frozen(Word top) { return (top & 1) != 0; }
  static constexpr std::int32_t distance(Index from, Index to) {
    return static_cast<std::int32_t>(to - from);
  }

  // A null slot is a gap, and one with its lowest bit set holds a private item.
  static bool is_private(const T* item) noexcept {
    return reinterpret_cast<std::uintptr_t>(item) % 2 != 0;
  }
  static T* as_private(T* item) noexcept {
    return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(item) + 1);
  }
  static T* as_public(T* item) noexcept {
    return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(item) - (is_private(item) ? 1 : 0));
  }

  static constexpr std::int32_t least_public = tuning::least_public_forks;

  struct Frozen {
    Index top;
    Index bottom;
    Index freezes;
    DequeBuffer<T>* buffer;
  };

  // The owner's view of the buffer. A copy stays in registers across a fence.
  struct Slots {
    Atomic<T*>* first;
    Index mask;

    Atomic<T*>& operator[](Index index) const noexcept { return first[index & mask]; }
    [[nodiscard]] bool holds_private(Index index) const noexcept {
      return is_private((*this)[index].load(relaxed));
    }
  };

  TAKT_FAST_PATH void push(Slots slots, Index bottom, T* item) noexcept {
    // Pairs with `peek` and `take_if`, whose thread may have read the bottom before a private pop.
    slots[bottom].store(item, release);
    bottom_.store(bottom + 1, release);  // pairs with the load in `steal` and `freeze`
  }

  // Takes the buffer lock if the buffer can be trimmed. While this object lasts, `own_slots_` is
  // the current buffer, and `trim` leaves that alone.
  class [[nodiscard]] OwnerLock {
   public:
    TAKT_FAST_PATH explicit OwnerLock(Deque& deque) noexcept
        : locked_(deque.must_lock_ ? &deque : nullptr) {
      if (locked_ != nullptr) [[unlikely]] {
        deque.lock_as_owner();
      }
    }
    TAKT_FAST_PATH ~OwnerLock() {
      if (locked_ != nullptr) [[unlikely]] {
        locked_->buffer_lock_.unlock();
      }
    }
    OwnerLock(const OwnerLock&) = delete;
    OwnerLock& operator=(const OwnerLock&) = delete;

   private:
    Deque* locked_;
  };

  TAKT_SLOW_PATH void lock_as_owner() noexcept {
    buffer_lock_.lock();
    if (is_own_view_stale_) refresh_own_view();
  }

  TAKT_SLOW_PATH void push_under_lock(T* item) noexcept {
    const OwnerLock lock{*this};
    const Index bottom = bottom_.load(relaxed);
    push(own_slots_, bottom, item);
    if (bottom % tuning::pushes_per_size_sample == 0) peak_.note(size());
  }

  // A thief's read of a slot, outside a freeze. The first buffer is never freed. In any other the
  // thief counts itself, which is a handshake with `replace` and `free_replaced`.
  [[nodiscard]] T* peek(Index position) noexcept {
    // Relaxed: if the buffer has changed since the thief read the top, its exchange will fail.
    if (buffer_.load(relaxed) == first_buffer_) [[likely]] {
      return first_buffer_->slot(position).load(acquire);  // pairs with `push`
    }
    readers_.fetch_add(1, seq_cst);
    DequeBuffer<T>* const buffer = buffer_.load(seq_cst);
    T* const item = buffer->slot(position).load(acquire);  // pairs with `push`
    readers_.fetch_sub(1, release);                        // pairs with `free_replaced`
    return item;
  }

  [[nodiscard]] bool may_push_private() noexcept {
    const Index left = public_pushes_left_.load(relaxed);
    if (left != 0) public_pushes_left_.store(left - 1, relaxed);
    return left == 0 && forced_publish_cost_ && size() >= least_public &&
           !os::has_realtime_scheduler();
  }

  TAKT_SLOW_PATH void push_and_announce(T* item, std::invocable<T&> auto announce) {
    reserve();
    push(own_slots_.holds_private(bottom_.load(relaxed) - 1) || may_push_private()
             ? as_private(item)
             : item);
    announce(*item);
  }

  // Gives null for a gap, and if a thief or a freeze comes first.
  TAKT_FAST_PATH T* pop_last_slot() noexcept {
    const Index last = bottom_.load(relaxed) - 1;
    bottom_.store(last, seq_cst);
    const Word top = top_.load(seq_cst);
    if (!is_frozen(top) && distance(index_of(top), last) > 0) [[likely]] {
      return own_slots_[last].load(relaxed);
    }
    return pop_contended(last, top);
  }

  // Finishes a pop that a thief or a freeze may be competing with.
  TAKT_SLOW_PATH T* pop_contended(Index last, Word top) noexcept {
    T* item = nullptr;
    if (!is_frozen(top) && index_of(top) == last &&
        top_.compare_exchange_strong(top, top + one_item, seq_cst)) {
      item = own_slots_[last].load(relaxed);
    }
    bottom_.store(last + 1, release);  // as in `push`
    return item;
  }

  // Pops under a freeze of its own, which copes with gaps, private items and other freezes.
  TAKT_SLOW_PATH T* pop_slowly() noexcept {
    if (empty()) return nullptr;
    Frozen frozen = freeze();
    drop_newest_gaps(frozen);
    T* item = nullptr;
    if (frozen.top != frozen.bottom) {
      item = as_public(own_slots_[--frozen.bottom].load(relaxed));
      bottom_.store(frozen.bottom, relaxed);  // published by `thaw`
    }
    thaw(frozen);
    return item;
  }

  void drop_newest_gaps(Frozen& frozen) noexcept {
    while (frozen.top != frozen.bottom && own_slots_[frozen.bottom - 1].load(relaxed) == nullptr) {
      --frozen.bottom;
    }
    bottom_.store(frozen.bottom, relaxed);  // published by `thaw`
  }

  // The owner makes all its private items public.
  TAKT_SLOW_PATH void publish_and_announce(T* item, std::invocable<T&> auto announce) {
    publish_and_thaw(freeze());
    announce(*item);
  }

  // A thief makes all the owner's private items public.
  TAKT_SLOW_PATH void force_publish() noexcept {
    Frozen frozen = freeze();
    if (!is_private(frozen.buffer->slot(frozen.top).load(relaxed))) return thaw(frozen);
    os::fence_every_thread();
    frozen.bottom = bottom_.load(acquire);  // pairs with `push`
    public_pushes_left_.store(forced_publish_cost_.value_or(0), relaxed);
    publish_and_thaw(frozen);
  }

  void publish_and_thaw(Frozen frozen) noexcept {
    for (Index at = frozen.top; distance(at, frozen.bottom) > 0; ++at) {
      Atomic<T*>& slot = frozen.buffer->slot(at);
      slot.store(as_public(slot.load(relaxed)), relaxed);  // published by `thaw`
    }
    thaw(frozen);
  }

  Frozen freeze() noexcept {
    for (Backoff backoff;; backoff.pause()) {
      Word top = top_.load(relaxed);
      if (is_frozen(top) || !top_.compare_exchange_strong(top, top + 1, seq_cst)) continue;
      const Index bottom = bottom_.load(seq_cst);
      return {index_of(top), bottom, static_cast<Index>(top), buffer_.load(relaxed)};
    }
  }

  void thaw(Frozen frozen) noexcept {
    while (distance(frozen.top, frozen.bottom) > 0 &&
           frozen.buffer->slot(frozen.top).load(relaxed) == nullptr) {
      ++frozen.top;
    }
    top_.store(top_word(frozen.top, frozen.freezes + 2), release);  // pairs with `steal`, `freeze`
  }

  static T* take_if(Atomic<T*>& slot, auto& wanted) noexcept {
    T* const item = slot.load(acquire);  // pairs with `push`
    if (item == nullptr || is_private(item) || !wanted(*item)) return nullptr;
    slot.store(nullptr, relaxed);  // published by `thaw`
    return item;
  }

  TAKT_SLOW_PATH void make_room(Index count) {
    known_top_ = index_of(top_.load(acquire));  // pairs with the thieves' read of the old slots
    const Index needed = bottom_.load(relaxed) - known_top_ + count;
    if (needed <= own_slots_.mask + 1) return;
    DequeBuffer<T>* const buffer = DequeBuffer<T>::make(*memory_, std::bit_ceil(needed));
    std::unique_lock lock{buffer_lock_};
    replace(buffer);
    peak_.note(needed);
    refresh_own_view();
    free_replaced(lock);
  }

  // The functions below need the buffer lock.

  [[nodiscard]] bool is_trimmable() const noexcept {
    const DequeBuffer<T>* const buffer = buffer_.load(relaxed);
    return buffer != first_buffer_ && buffer->capacity() > capacity_kept_;
  }

  // Only for the owner and the constructor.
  void refresh_own_view() noexcept {
    DequeBuffer<T>* const buffer = buffer_.load(relaxed);
    own_slots_ = {buffer->slots(), buffer->capacity() - 1};
    must_lock_ = is_trimmable();
    is_own_view_stale_ = false;
  }

  // The new buffer is at least half empty, which is room for what the owner may have reserved.
  void shrink() noexcept {
    const std::size_t peak = peak_.end_period(size());
    if (peak > buffer_.load(relaxed)->capacity() / tuning::oversize_factor) return;
    DequeBuffer<T>* buffer = first_buffer_;
    const Index capacity = std::bit_ceil(static_cast<Index>(2 * peak));
    if (capacity > buffer->capacity() &&
        guarded([&] { buffer = DequeBuffer<T>::make(*memory_, capacity); })) {
      return;
    }
    replace(buffer);
    is_own_view_stale_ = true;
  }

  void replace(DequeBuffer<T>* buffer) noexcept {
    const Frozen frozen = freeze();
    for (Index at = frozen.top; at != frozen.bottom; ++at) {
      buffer->slot(at).store(frozen.buffer->slot(at).load(relaxed),
                             relaxed);  // published by `thaw`
    }
    buffer_.store(buffer, seq_cst);
    thaw(frozen);
    if (frozen.buffer != first_buffer_) frozen.buffer->add_to(replaced_);
  }

  void free_replaced(std::unique_lock<SpinLock>& lock) noexcept {
    if (replaced_ == nullptr || readers_.load(seq_cst) != 0) return;
    DequeBuffer<T>* const chain = std::exchange(replaced_, nullptr);
    lock.unlock();
    DequeBuffer<T>::destroy(chain);
  }

  // Written by thieves.
  alignas(cache_line) Atomic<Word> top_;
  DequeBuffer<T>* first_buffer_;
  Atomic<DequeBuffer<T>*> buffer_;    // here, so that a thief can fetch a slot beside the bottom
  Atomic<std::uint32_t> readers_{0};  // thieves that may be reading a grown buffer

  // Written by the owner.
  alignas(cache_line) Atomic<Index> bottom_;
  Index known_top_;  // never ahead of the top; saves reading the thieves' line on each push
  Slots own_slots_{};
  bool must_lock_ = false;  // the buffer may be trimmed, and `own_slots_` may then be stale
  std::pmr::memory_resource* memory_;
  std::optional<Index> forced_publish_cost_;
  Atomic<Index> public_pushes_left_{
      0};  // before the next private one; relaxed, as any value is safe

  alignas(cache_line) SpinLock buffer_lock_;  // guards these, and every change of `buffer_`
  bool is_own_view_stale_ = false;
  Index capacity_kept_ = std::numeric_limits<Index>::max();
  DequeBuffer<T>* replaced_ = nullptr;
  RecentPeak peak_;
};

}  // namespace takt::detail
