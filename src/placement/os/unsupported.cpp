// For an OS on which takt cannot place threads. The empty launch mask makes every request say so.

#include "placement/os/affinity.hpp"

namespace takt::detail {
namespace {

class NoAffinity final : public Affinity {
 public:
  [[nodiscard]] CpuSet launch_cpus() const override { return {}; }
  [[nodiscard]] CpuSet process_cpus() const override { return {}; }
  [[nodiscard]] CpuSet available(const CpuSet& cpus) const override { return cpus; }
  [[nodiscard]] std::vector<CpuSet> groups(const CpuSet&) const override { return {}; }
  [[nodiscard]] std::vector<ThreadId> threads() const override { return {}; }
  [[nodiscard]] std::string name_of(ThreadId) const override { return {}; }
  [[nodiscard]] std::optional<CpuSet> cpus_of(ThreadId) const override { return std::nullopt; }
  std::error_code set_cpus(ThreadId, const CpuSet& cpus) override { return set_process_cpus(cpus); }
  std::error_code set_process_cpus(const CpuSet&) override {
    return std::make_error_code(std::errc::not_supported);
  }
  void await_children(std::span<const ThreadId>) const override {}
};

}  // namespace

std::unique_ptr<Affinity> native_affinity() { return std::make_unique<NoAffinity>(); }

}  // namespace takt::detail
