// A parallel system that wants to destroy entities, which only one thread may do. Each thread notes
// its wishes in a buffer of its own, without a lock, and they are applied after the loop.

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <takt/takt.hpp>
#include <vector>

namespace {

struct Entity {
  int health = 0;
};

// A cache line each, so that neighbouring slots do not slow each other down.
struct alignas(64) CommandBuffer {
  std::vector<std::size_t> destroy;
};

void burn(takt::Scheduler& scheduler, std::vector<Entity>& entities) {
  std::vector<CommandBuffer> buffers(scheduler.max_slots());
  takt::parallel_for_chunks(scheduler, {.grain = 256}, entities.size(), [&](takt::Chunk chunk) {
    CommandBuffer& commands = buffers[chunk.slot];
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
      if (--entities[i].health == 0) commands.destroy.push_back(i);
    }
  });

  // Which slot had which chunk differs from run to run. Sorting makes the outcome the same.
  std::vector<std::size_t> doomed;
  for (const CommandBuffer& commands : buffers) {
    doomed.insert(doomed.end(), commands.destroy.begin(), commands.destroy.end());
  }
  std::ranges::sort(doomed, std::greater<>{});
  for (const std::size_t i : doomed) {
    entities[i] = entities.back();
    entities.pop_back();
  }
}

}  // namespace

int main() {
  takt::Scheduler scheduler;
  std::vector<Entity> entities(100'000);
  for (std::size_t i = 0; i < entities.size(); ++i)
    entities[i].health = 1 + static_cast<int>(i % 10);

  for (int frame = 0; frame < 3; ++frame) burn(scheduler, entities);

  const int health = takt::parallel_reduce(
      scheduler, entities.size(), 0,
      [&](takt::Chunk chunk) {
        int sum = 0;
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) sum += entities[i].health;
        return sum;
      },
      std::plus<>{});

  // Of every ten, seven are left, with 1 to 7 points.
  std::printf("%zu entities are left, with %d points of health\n", entities.size(), health);
  return entities.size() == 70'000 && health == 280'000 ? 0 : 1;
}
