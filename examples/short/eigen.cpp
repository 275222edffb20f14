// Eigen's tensors on takt: a library that hands over tasks, and blocks on a barrier of its own.

#define EIGEN_USE_THREADS

#include <cstdio>
#include <functional>
#include <takt/takt.hpp>
#include <unsupported/Eigen/CXX11/Tensor>
#include <utility>

namespace {

class EigenPool final : public Eigen::ThreadPoolInterface {
 public:
  explicit EigenPool(takt::Scheduler& scheduler) : scheduler_(scheduler) {}

  void Schedule(std::function<void()> task) override {
    if (scheduler_.workers() == 0) return task();  // Nobody else would run it.
    scheduler_.post({.name = "eigen"}, std::move(task));
  }
  int NumThreads() const override { return scheduler_.workers() + 1; }
  int CurrentThreadId() const override { return -1; }  // Eigen 3.4 never asks.

 private:
  takt::Scheduler& scheduler_;
};

using Tensor = Eigen::Tensor<float, 1>;

void square(const Eigen::ThreadPoolDevice& device, const Tensor& in, Tensor& out) {
  const takt::BlockingScope blocking;  // A standby thread fills in while Eigen waits.
  out.device(device) = in * in;
}

bool squares_a_tensor(const Eigen::ThreadPoolDevice& device) {
  constexpr Eigen::Index size = 1 << 18;  // Enough for Eigen to divide it.
  Tensor in(size);
  Tensor out(size);
  for (Eigen::Index i = 0; i < size; ++i) in.data()[i] = static_cast<float>(i % 100 + 1);
  square(device, in, out);
  for (Eigen::Index i = 0; i < size; ++i) {
    if (out.data()[i] != in.data()[i] * in.data()[i]) return false;
  }
  return true;
}

}  // namespace

int main() {
  takt::Scheduler scheduler{{.workers = 3}};
  EigenPool pool{scheduler};
  const Eigen::ThreadPoolDevice device{&pool, pool.NumThreads()};

  for (const int workers : {3, 1, 0}) {
    scheduler.set_workers(workers);
    if (!squares_a_tensor(device)) return 1;

    const takt::Task<bool> in_task = scheduler.launch([&] { return squares_a_tensor(device); });
    in_task.wait_for(takt::Duration::forever());  // Leaves the task to a worker, if there is one.
    if (!in_task.get()) return 1;
    std::printf("the squares are right with %d workers\n", workers);
  }
}
