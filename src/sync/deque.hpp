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
#include "sync/deque_top.hpp"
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
      : top_(DequeTop{first}),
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
    may_hold_private_ = true;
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
    const DequeTop top = top_.load(acquire);  // pairs with `thaw`
    if (top.is_frozen() || distance(top.position(), bottom) <= least_public ||
        !slots.holds_private(bottom - 1) || slots.holds_private(top.position() + least_public - 1))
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
    if (!top_.load(acquire).is_frozen() && is_private(slot.load(relaxed))) [[likely]] {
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

  /// Takes `item` if it is what was pushed last, unless thieves are in the way or about to be. It
  /// never takes another instead, as `pop` would if `extract` got there first.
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
    const Index top = top_.load(acquire).position();
    const std::int32_t count = distance(top, bottom_.load(relaxed));
    return count > 0 ? static_cast<std::size_t>(count) : 0;
  }

  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// The position of the oldest item, and the one after the newest.
  [[nodiscard]] Index begin() const noexcept { return top_.load(relaxed).position(); }
  [[nodiscard]] Index end() const noexcept { return bottom_.load(relaxed); }
  [[nodiscard]] bool begins_before(Index position) const noexcept {
    return distance(top_.load(relaxed).position(), position) > 0;
  }

  /// What came of `try_steal`.
  struct Attempt {
    T* item = nullptr;
    bool is_contended = false;  ///< Another thread was in the way, so items may be left.
  };

  /// Takes the oldest item, unless another thread gets there first or has frozen the deque.
  Attempt try_steal() noexcept {
    const DequeTop top = top_.load(seq_cst);
    // Relaxed: if the buffer has changed since the thief read the top, its exchange will fail.
    if (buffer_.load(relaxed) == first_buffer_) [[likely]] {
      return try_steal_from(*first_buffer_, top);
    }
    return has_item(top) ? try_steal_from_grown() : Attempt{};
  }

  /// Starts to fetch what `try_steal` reads first.
  void prefetch() const noexcept {
    prefetch_to_read(&top_);
    prefetch_to_read(&bottom_);
  }

  /// Like `!empty()`, but it takes the owner's cache line less often.
  [[nodiscard]] bool has_item() const noexcept { return has_item(top_.load(seq_cst)); }

  /// Takes the oldest item, or gives null if there is none.
  T* steal() noexcept {
    const Attempt attempt = try_steal();
    return attempt.is_contended ? steal_in_crowd() : attempt.item;
  }

  /// Moves the oldest items to `found`, up to the first that is private or not `wanted`. Returns
  /// how many, which is 0 if another thread is in the way. `wanted` may look inside them.
  std::size_t steal_while(std::predicate<T&> auto wanted, std::span<T*> found) noexcept {
    const std::optional<Frozen> frozen = empty() ? std::nullopt : try_freeze();
    return frozen ? take_oldest(*frozen, wanted, found) : 0;
  }

  /// Takes the oldest item, private or not, if it is `wanted`. Otherwise it gives null.
  T* steal_if(std::predicate<T&> auto wanted) noexcept {
    if (empty()) return nullptr;
    Frozen frozen = freeze();
    if (begins_with_private(frozen)) publish_for_owner(frozen);
    T* item = nullptr;
    take_oldest(frozen, wanted, {&item, 1});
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
    DequeTop word;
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
    // Pairs with `try_steal_from` and `take_if`, whose thread may have read the bottom before a
    // private pop.
    slots[bottom].store(item, release);
    bottom_.store(bottom + 1, release);  // pairs with the thieves' load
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

  [[nodiscard]] bool has_item(DequeTop top) const noexcept {
    return top.ceded() != 0 || distance(top.position(), bottom_.load(seq_cst)) > 0;
  }

  // `buffer` was the deque's after `top` was read, and is not freed meanwhile.
  TAKT_FAST_PATH Attempt try_steal_from(DequeBuffer<T>& buffer, DequeTop top) noexcept {
    const DequeTop first_seen = top;
    for (bool has_lost = false;;) {
      const Atomic<T*>& slot = buffer.slot(top.position());
      prefetch_to_read(&slot);
      const std::int32_t queued =
          top.ceded() != 0 ? 1 : distance(top.position(), bottom_.load(seq_cst));
      if (queued <= 0) return {};
      if (top.has_frozen_since(first_seen)) return {.is_contended = true};
      T* const item = slot.load(acquire);  // pairs with `push`
      prefetch_to_read(item);
      if (is_private(item)) [[unlikely]] {
        force_publish();
        return try_steal();
      }
      if (!top_.compare_exchange_strong(top, top.advanced(), seq_cst)) {
        // That has fetched the line, so a second try is far more likely to succeed.
        if (std::exchange(has_lost, true)) return {.is_contended = true};
      } else if (item == nullptr) {
        top = top.advanced();
      } else {
        if (queued > tuning::fewest_before_ceding) cede_oldest();
        return {item};
      }
    }
  }

  // The thief counts itself, which is a handshake with `replace` and `free_replaced`.
  TAKT_SLOW_PATH Attempt try_steal_from_grown() noexcept {
    readers_.fetch_add(1, seq_cst);
    const DequeTop top = top_.load(seq_cst);
    const Attempt attempt = try_steal_from(*buffer_.load(seq_cst), top);
    readers_.fetch_sub(1, release);  // pairs with `free_replaced`
    return attempt;
  }

  // Lets thieves take the older half without reading the bottom. The owner may be pushing, and each
  // such read would stall it.
  TAKT_SLOW_PATH void cede_oldest() noexcept {
    if (may_hold_private_) return;
    if (const std::optional<Frozen> frozen = try_freeze()) thaw(*frozen, Cede::older_half);
  }

  // One thief's success spoils every try that overlaps it. So each thief leaves time for all the
  // others that are trying. The count is relaxed, as it only guides that.
  TAKT_SLOW_PATH T* steal_in_crowd() noexcept {
    int others = crowd_.fetch_add(1, relaxed);
    for (Backoff backoff;; others = crowd_.load(relaxed) - 1) {
      backoff.pause();
      for (int spin = 0; spin < others * tuning::spins_per_rival_thief; ++spin) cpu_relax();
      if (const Attempt attempt = try_steal(); !attempt.is_contended) {
        crowd_.fetch_sub(1, relaxed);
        return attempt.item;
      }
    }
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
    const DequeTop top = top_.load(seq_cst);
    if (!top.is_frozen() && distance(top.position() + top.ceded(), last) > 0) [[likely]] {
      return own_slots_[last].load(relaxed);
    }
    return pop_contended(last, top);
  }

  // Finishes a pop that a thief or a freeze may be competing with.
  TAKT_SLOW_PATH T* pop_contended(Index last, DequeTop top) noexcept {
    T* item = nullptr;
    if (!top.is_frozen() && top.ceded() == 0 && top.position() == last &&
        top_.compare_exchange_strong(top, top.advanced(), seq_cst)) {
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
    const Frozen frozen = freeze();
    publish(frozen);
    thaw(frozen);
    announce(*item);
  }

  // A thief makes all the owner's private items public.
  TAKT_SLOW_PATH void force_publish() noexcept {
    Frozen frozen = freeze();
    if (begins_with_private(frozen)) publish_for_owner(frozen);
    thaw(frozen);
  }

  static bool begins_with_private(const Frozen& frozen) noexcept {
    return is_private(frozen.buffer->slot(frozen.top).load(relaxed));
  }

  TAKT_SLOW_PATH void publish_for_owner(Frozen& frozen) noexcept {
    os::fence_every_thread();
    frozen.bottom = bottom_.load(acquire);  // pairs with `push`
    public_pushes_left_.store(forced_publish_cost_.value_or(0), relaxed);
    publish(frozen);
  }

  static void publish(const Frozen& frozen) noexcept {
    for (Index at = frozen.top; distance(at, frozen.bottom) > 0; ++at) {
      Atomic<T*>& slot = frozen.buffer->slot(at);
      slot.store(as_public(slot.load(relaxed)), relaxed);  // published by `thaw`
    }
  }

  std::optional<Frozen> try_freeze() noexcept {
    DequeTop top = top_.load(relaxed);
    if (top.is_frozen() || !top_.compare_exchange_strong(top, top.frozen(), seq_cst))
      return std::nullopt;
    const Index bottom = bottom_.load(seq_cst);
    return Frozen{top.position(), bottom, top.frozen(), buffer_.load(relaxed)};
  }
  Frozen freeze() noexcept {
    for (Backoff backoff;; backoff.pause()) {
      if (const std::optional<Frozen> frozen = try_freeze()) return *frozen;
    }
  }

  enum class Cede : std::uint8_t { nothing, older_half };

  void thaw(Frozen frozen, Cede cede = Cede::nothing) noexcept {
    while (distance(frozen.top, frozen.bottom) > 0 &&
           frozen.buffer->slot(frozen.top).load(relaxed) == nullptr) {
      ++frozen.top;
    }
    const std::int32_t ceded =
        cede == Cede::nothing ? 0
                              : std::clamp<std::int32_t>(distance(frozen.top, frozen.bottom) / 2, 0,
                                                         DequeTop::most_ceded);
    top_.store(frozen.word.thawed(frozen.top, static_cast<Index>(ceded)),
               release);  // pairs with every thief
  }

  // Thaws the deque.
  std::size_t take_oldest(Frozen frozen, auto& wanted, std::span<T*> found) noexcept {
    const std::int32_t queued = std::max(0, distance(frozen.top, frozen.bottom));
    const auto most = static_cast<Index>(std::min(found.size(), static_cast<std::size_t>(queued)));
    const auto slot = [&](Index at) -> Atomic<T*>& { return frozen.buffer->slot(frozen.top + at); };
    for (Index at = 0; at < most; ++at) prefetch_to_read(slot(at).load(relaxed));
    Index count = 0;
    while (count < most && (found[count] = take_if(slot(count), wanted)) != nullptr) ++count;
    thaw(frozen);
    return count;
  }

  static T* take_if(Atomic<T*>& slot, auto& wanted) noexcept {
    T* const item = slot.load(acquire);  // pairs with `push`
    if (item == nullptr || is_private(item) || !wanted(*item)) return nullptr;
    slot.store(nullptr, relaxed);  // published by `thaw`
    return item;
  }

  TAKT_SLOW_PATH void make_room(Index count) {
    known_top_ = top_.load(acquire).position();  // pairs with the thieves' read of the old slots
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
  alignas(cache_line) Atomic<DequeTop> top_;
  DequeBuffer<T>* first_buffer_;
  Atomic<DequeBuffer<T>*> buffer_;  // here, so that a thief can fetch a slot beside the bottom
  bool may_hold_private_ = false;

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

  // Thieves write these too, but not between reading the top and moving it.
  alignas(cache_line) Atomic<std::uint32_t> readers_{
      0};                 // those that may be reading a grown buffer
  Atomic<int> crowd_{0};  // those in `steal_in_crowd`
};

}  // namespace takt::detail
