#include "stress/pinning.hpp"

namespace takt::test {

std::function<void(std::size_t)> make_pinner(Scheduler& /*scheduler*/) { return {}; }

}  // namespace takt::test
