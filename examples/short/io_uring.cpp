// Reads through io_uring, as tasks. A promise stands for each read, and a thread that reaps the
// completions settles it. A GPU fence or any other outside operation is bridged in the same way.

#include <liburing.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <system_error>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

namespace {

std::system_error error_from(int result, const char* call) {
  return {-result, std::generic_category(), call};
}

class Ring {
 public:
  explicit Ring(takt::Scheduler& scheduler) : scheduler_(scheduler) {
    if (const int result = io_uring_queue_init(256, &ring_, 0); result < 0)
      throw error_from(result, "io_uring_queue_init");
    reaper_ = std::thread{[this] { reap(); }};
  }
  /// Wait for the reads first.
  ~Ring() {
    submit(nullptr, io_uring_prep_nop);
    reaper_.join();
    io_uring_queue_exit(&ring_);
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;

  /// Gives how many bytes it has read. The task ends only once the kernel has let go of `buffer`.
  takt::Task<std::size_t> read(int file, std::span<char> buffer, std::size_t offset) {
    auto promise = std::make_unique<Read>(scheduler_);
    takt::Task<std::size_t> task = promise->task();
    submit(promise.release(), [&](io_uring_sqe* entry) {
      io_uring_prep_read(entry, file, buffer.data(), static_cast<unsigned>(buffer.size()), offset);
    });
    return task;
  }

 private:
  using Read = takt::Promise<std::size_t>;

  // Each entry is submitted at once, so there is always room for the next.
  void submit(Read* promise, const auto& prepare) {
    const std::scoped_lock lock{mutex_};
    io_uring_sqe* const entry = io_uring_get_sqe(&ring_);
    prepare(entry);
    io_uring_sqe_set_data(entry, promise);
    while (io_uring_submit(&ring_) < 0) std::this_thread::yield();  // The kernel is short of room.
  }

  void reap() {
    for (;;) {
      io_uring_cqe* completion = nullptr;
      if (io_uring_wait_cqe(&ring_, &completion) < 0) continue;  // A signal has come.
      const std::unique_ptr<Read> promise{static_cast<Read*>(io_uring_cqe_get_data(completion))};
      const int result = completion->res;
      io_uring_cqe_seen(&ring_, completion);
      if (promise == nullptr) return;
      if (result >= 0) {
        promise->set_value(static_cast<std::size_t>(result));
      } else {
        promise->set_exception(std::make_exception_ptr(error_from(result, "read")));
      }
    }
  }

  takt::Scheduler& scheduler_;
  io_uring ring_{};
  std::mutex mutex_;  // for submitting
  std::thread reaper_;
};

takt::Task<std::string> read_block(takt::Scheduler& /*scheduler*/, Ring& ring, int file,
                                   std::size_t offset) {
  std::string buffer(4096, '\0');
  buffer.resize(co_await ring.read(file, buffer, offset));
  co_return buffer;
}

bool reads_a_file(takt::Scheduler& scheduler, Ring& ring) {
  std::string text;
  for (int line = 0; line < 20'000; ++line) text += std::to_string(line) + '\n';
  std::FILE* const file = std::tmpfile();
  if (file == nullptr || std::fputs(text.c_str(), file) < 0 || std::fflush(file) != 0) return false;

  std::vector<takt::Task<std::string>> blocks;
  for (std::size_t offset = 0; offset < text.size(); offset += 4096)
    blocks.push_back(read_block(scheduler, ring, fileno(file), offset));
  std::string copy;
  for (const takt::Task<std::string>& block : blocks) copy += block.get();
  std::printf("read %zu bytes in %zu blocks\n", copy.size(), blocks.size());
  return std::fclose(file) == 0 && copy == text;
}

bool reports_an_error(takt::Scheduler& scheduler, Ring& ring) {
  return read_block(scheduler, ring, -1, 0).wait() == takt::Status::failed;
}

// A read from an empty pipe stays in flight until something is written.
bool outlasts_a_cancelled_read(takt::Scheduler& scheduler, Ring& ring) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return false;
  const takt::Task<std::string> block = read_block(scheduler, ring, ends[0], 0);
  block.cancel();
  const bool kept_its_buffer = block.status() == takt::Status::pending;
  const bool ended = write(ends[1], "late", 4) == 4 && block.wait() == takt::Status::cancelled;
  for (const int end : ends) close(end);
  return kept_its_buffer && ended;
}

}  // namespace

int main() {
  takt::Scheduler scheduler;
  std::unique_ptr<Ring> ring;
  try {
    ring = std::make_unique<Ring>(scheduler);
  } catch (const std::system_error& refusal) {
    std::printf("io_uring is not available here: %s\n", refusal.what());
    return 77;  // Many containers forbid it.
  }
  return reads_a_file(scheduler, *ring) && reports_an_error(scheduler, *ring) &&
                 outlasts_a_cancelled_read(scheduler, *ring)
             ? 0
             : 1;
}
