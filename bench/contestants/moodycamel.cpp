// moodycamel's queue, with tokens on both sides and the consumer taking commands in bulk.

#include <concurrentqueue/blockingconcurrentqueue.h>

#include <array>
#include <span>
#include <thread>

#include "workloads/all.hpp"

namespace bench {
namespace {

using Closure = std::function<void()>;
using Queue = moodycamel::BlockingConcurrentQueue<Closure>;

// Until it meets an empty closure.
void consume(Queue& queue) {
  moodycamel::ConsumerToken token{queue};
  std::array<Closure, 256> bulk;
  for (;;) {
    const std::size_t count = queue.wait_dequeue_bulk(token, bulk.begin(), bulk.size());
    for (const Closure& command : std::span{bulk}.first(count)) {
      if (!command) return;
      command();
    }
  }
}

Measures queued_commands(const Run& run) {
  Queue queue;
  std::thread consumer{[&] { consume(queue); }};
  Measures measures = commands(run, [&](Command command, std::uint32_t count) {
    const moodycamel::ProducerToken token{queue};
    for (; command.number < count; ++command.number) queue.enqueue(token, Closure{command});
  });
  queue.enqueue(Closure{});
  consumer.join();
  return measures;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::contest(argc, argv, "moodycamel", {{"commands", bench::queued_commands}});
}
