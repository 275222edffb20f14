#pragma once

namespace takt::detail {

/// An intrusive list that can drop any item at once. It has no lock of its own.
template <class T>
class LinkedList {
 public:
  /// What `T` derives from.
  class Link {
    friend LinkedList;
    T* newer_ = nullptr;
    T* older_ = nullptr;
  };

  [[nodiscard]] T* newest() const noexcept { return newest_; }
  [[nodiscard]] static T* older(const Link& item) noexcept { return item.older_; }

  void add(T& item) noexcept {
    link(item).older_ = newest_;
    if (newest_ != nullptr) link(*newest_).newer_ = &item;
    newest_ = &item;
  }

  /// Does nothing if `item` is in no list.
  void remove(T& item) noexcept {
    Link& own = link(item);
    if (own.older_ != nullptr) link(*own.older_).newer_ = own.newer_;
    if (own.newer_ != nullptr) link(*own.newer_).older_ = own.older_;
    if (newest_ == &item) newest_ = own.older_;
    own = {};
  }

 private:
  static Link& link(T& item) noexcept { return item; }

  T* newest_ = nullptr;
};

}  // namespace takt::detail
