#include "support/counting_resource.hpp"

#include <algorithm>

namespace takt::test {

class CountingResource::Visit {
 public:
  explicit Visit(CountingResource& resource) : visitors_(resource.visitors_) {
    if (++visitors_ > 1) resource.overlapped_ = true;
  }
  ~Visit() { --visitors_; }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

 private:
  std::atomic<int>& visitors_;
};

void* CountingResource::do_allocate(std::size_t bytes, std::size_t alignment) {
  const Visit visit{*this};
  memory_resource* source =
      allocations_ < limit_ ? std::pmr::new_delete_resource() : std::pmr::null_memory_resource();
  void* block = source->allocate(bytes, alignment);
  ++allocations_;
  peak_bytes_ = std::max<std::size_t>(peak_bytes_, live_bytes_ += bytes);
  return block;
}

void CountingResource::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
  const Visit visit{*this};
  std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
  live_bytes_ -= bytes;
}

}  // namespace takt::test
