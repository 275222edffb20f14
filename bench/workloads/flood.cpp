#include "workloads/flood.hpp"

#include <thread>
#include <utility>

#include "harness/contest.hpp"

namespace bench {

// Two jobs for each worker, so that one is always queued behind the one that runs.
Flood::Flood(int threads, Background background) : background_(std::move(background)) {
  check(threads > 1, "a second thread, to run the background jobs");
  for (int job = 0; job < 2 * (threads - 1); ++job) post_job();
  while (slices_done_ == 0) std::this_thread::yield();
}

Flood::~Flood() {
  ebbing_ = true;
  while (jobs_ != 0) std::this_thread::yield();
}

void Flood::post_job() {
  ++jobs_;
  background_.post([this] { run_job(); });
}

void Flood::run_job() {
  int slices = 0;
  for (; slices < slices_a_job && !background_.should_yield(); ++slices) work_();
  slices_done_ += slices;
  if (!ebbing_) post_job();
  --jobs_;
}

}  // namespace bench
