#include "stress/pinning.hpp"

#include <memory>
#include <takt/placement.hpp>
#include <vector>

namespace takt::test {

std::function<void(std::size_t)> make_pinner(Scheduler& scheduler) {
  return [placement = std::make_shared<Placement>(scheduler)](std::size_t choice) {
    const std::vector<int> cpus = placement->process_affinity().to_vector();
    const std::size_t index = choice % (cpus.size() + 1);
    index < cpus.size() ? placement->pin_workers({cpus[index]}) : placement->reset_workers();
  };
}

}  // namespace takt::test
