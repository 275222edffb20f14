#include "placement/control.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "placement/cpu_text.hpp"
#include "takt/detail/console_text.hpp"

namespace takt::detail {
namespace {

// A refusal's message is the reason alone, until `request` puts the goal in front of it.
PlacementResult refusal(std::string reason) { return {.message = std::move(reason)}; }

PlacementResult refusal(const Adoption& adoption) {
  std::vector<std::string> names;
  names.reserve(adoption.refused.size());
  for (const PlacedThread& thread : adoption.refused) {
    names.push_back(thread.name + " (" + std::to_string(thread.os_id) + ')');
  }
  return {.message = "the OS refused" + (names.empty() ? "" : " to move " + joined(names, ", ")) +
                     ": " + adoption.error.message() + ". Nothing has changed.",
          .refused = adoption.refused};
}

PlacementResult only_allowed(const CpuSet& allowed) {
  return refusal("the process may use only " + cpus_text(allowed) + '.');
}

PlacementResult success(const CpuSet& cpus, int threads, std::string message) {
  return {.ok = true, .cpus = cpus, .threads = threads, .message = std::move(message)};
}

std::string note_left_out(const CpuSet& cpus) {
  return cpus.empty() ? "" : " Left out as not available: " + cpus_text(cpus) + '.';
}

std::string note_limit(const CpuSet& worker_cpus, std::span<const ThreadInfo> threads) {
  const auto workers = std::ranges::count(threads, ThreadRole::worker, &ThreadInfo::role);
  if (worker_cpus.empty() || workers <= worker_cpus.count()) return {};
  return " At most " + counted(worker_cpus.count(), "worker") + " will run at once.";
}

// "1 performance core and 2 efficiency cores".
std::string kinds_text(const Topology& cores) {
  std::vector<std::string> parts;
  const auto add = [&](CoreKind kind, std::string_view noun, const char* remark) {
    const auto count = std::ranges::count(cores.cores(), kind, &Core::kind);
    if (count > 0) parts.push_back(counted(count, noun) + remark);
  };
  add(CoreKind::performance, "performance core", "");
  add(CoreKind::efficiency, "efficiency core", "");
  add(CoreKind::unknown, "core", " of unknown kind");
  return parts.empty() ? "no core" : joined(parts, " and ");
}

Placer::Scope just(const Policy::Name& name) {
  return [name](const ThreadInfo& thread) { return thread.index == name.first; };
}

}  // namespace

PlacementControl::PlacementControl(std::unique_ptr<Affinity> os, std::optional<Topology> topology,
                                   SchedulerHooks hooks, std::span<const ThreadInfo> existing)
    : os_(std::move(os)), placer_(*os_, std::move(topology), std::move(hooks), existing) {}

std::string PlacementControl::why_unsupported() const {
  return machine().launch.empty() ? "placement is unsupported on this operating system." : "";
}

std::string PlacementControl::why_no_topology() const {
  if (machine().topology) return {};
  return "hwloc describes another machine, because of HWLOC_SYNTHETIC, HWLOC_XMLFILE or the like.";
}

PlacementResult PlacementControl::request(const std::string& goal, const CpuSet& cpus,
                                          std::invocable<Policy> auto carry_out) {
  PlacementResult result = refusal(why_unsupported());
  result.unsupported = !result.message.empty();
  if (!result.unsupported) {
    const std::scoped_lock lock{requests_};
    result = carry_out(placer_.policy());
  }
  if (result.requested.empty()) result.requested = cpus;
  if (!result.ok) result.message = "Cannot " + goal + ": " + result.message;
  placer_.hooks().log(result.ok ? LogLevel::info : LogLevel::warning, result.message);
  return result;
}

CpuSet PlacementControl::usable(const Policy& policy) const {
  return os_->available(policy.process_cpus(machine()));
}

PlacementResult PlacementControl::pin_workers(const CpuSet& cpus) {
  return request("pin the workers to " + cpus_text(cpus), cpus, [&](Policy policy) {
    const CpuSet allowed = usable(policy);
    if ((cpus & allowed).empty()) return only_allowed(allowed);

    policy.workers = {.cpus = cpus};
    const Adoption adoption =
        placer_.adopt(policy, [](const ThreadInfo& thread) { return is_worker(thread.role); });
    if (adoption.error) return refusal(adoption);
    const CpuSet& granted = adoption.worker_cpus;
    return success(
        adoption.threads > 0 ? adoption.cpus : granted, adoption.threads,
        "Pinned " + counted(adoption.threads, "worker") + " to " + cpus_text(granted) +
            (os_->groups(granted).size() > 1 ? ", each within one processor group." : ".") +
            note_left_out(cpus - granted) + note_limit(granted, members()));
  });
}

PlacementResult PlacementControl::pin(const Policy::Name& thread, const CpuSet& cpus) {
  return request("pin " + thread.second + " to " + cpus_text(cpus), cpus, [&](Policy policy) {
    const CpuSet allowed = usable(policy);
    if ((cpus & allowed).empty()) return only_allowed(allowed);
    if (os_->groups(cpus & allowed).size() > 1) {
      return refusal("a thread's CPUs must all be in one processor group.");
    }

    policy.named[thread] = {.cpus = cpus};
    const Adoption adoption = placer_.adopt(policy, just(thread));
    if (adoption.error) return refusal(adoption);
    const CpuSet granted = adoption.threads > 0 ? adoption.cpus : cpus & allowed;
    return success(granted, adoption.threads,
                   "Pinned " + thread.second + " to " + cpus_text(granted) +
                       (adoption.threads > 0 ? "." : ", for when it has a thread.") +
                       note_left_out(cpus - granted));
  });
}

PlacementResult PlacementControl::isolate() {
  return request("isolate the threads", {}, [&](Policy policy) {
    if (!machine().topology) return refusal(why_no_topology());
    policy.named.clear();
    policy.workers = policy.other_named = {.isolated = true};
    const Adoption adoption = placer_.adopt(
        policy, [&](const ThreadInfo& thread) { return policy.pin_of(thread).stands(); });
    if (adoption.error) return refusal(adoption);
    PlacementResult result =
        success(adoption.worker_cpus, adoption.threads,
                "Isolated: " + adoption.isolation + note_limit(adoption.worker_cpus, members()));
    result.requested = adoption.worker_cpus;
    return result;
  });
}

PlacementResult PlacementControl::reset_workers() {
  return request("reset the workers", {}, [&](const Policy& old) {
    Policy policy = old;
    policy.workers = {};
    return loosen(old, policy, Placer::Foreign::none);
  });
}

PlacementResult PlacementControl::unpin(const Policy::Name& thread) {
  return request("unpin " + thread.second, {}, [&](const Policy& old) {
    Policy policy = old;
    policy.named[thread] = {};
    return loosen(old, policy, Placer::Foreign::none);
  });
}

PlacementResult PlacementControl::unpin_all() {
  return request("unpin the threads", {}, [&](const Policy& old) {
    return loosen(old, {.process = old.process, .reserved_cores = old.reserved_cores},
                  Placer::Foreign::heirs);
  });
}

PlacementResult PlacementControl::loosen(const Policy& from, const Policy& to,
                                         Placer::Foreign foreign) {
  const auto freed = [&](const ThreadInfo& thread) {
    return from.pin_of(thread).stands() && !to.pin_of(thread).stands();
  };
  const Adoption adoption = placer_.adopt(to, freed, foreign);
  if (adoption.error) return refusal(adoption);
  if (adoption.threads == 0) return success(usable(to), 0, "No thread had to be unpinned.");
  return success(adoption.cpus, adoption.threads,
                 "Unpinned " + counted(adoption.threads, "thread") + ", now on " +
                     cpus_text(adoption.cpus) + '.');
}

PlacementResult PlacementControl::set_process_affinity(const CpuSet& cpus) {
  return request("confine the process to " + cpus_text(cpus), cpus, [&](Policy policy) {
    const CpuSet allowed = os_->available(machine().launch);
    if ((cpus & allowed).empty()) return only_allowed(allowed);

    const bool was_reserving = std::exchange(policy.reserved_cores, 0) > 0;
    policy.process = cpus;
    PlacementResult result = confine(policy);
    if (result.ok) {
      result.message += note_left_out(cpus - result.cpus);
      if (was_reserving) result.message += " No core is reserved any longer.";
    }
    return result;
  });
}

PlacementResult PlacementControl::reserve_cores(int count) {
  count = std::max(count, 0);
  return request("reserve " + counted(count, "core"), {}, [&](Policy policy) {
    if (count == 0 && policy.reserved_cores == 0) {
      return success(process_affinity(), 0, "No core was reserved.");
    }
    if (!machine().topology) return refusal(why_no_topology());

    policy.reserved_cores = count;
    const CpuSet kept = policy.process_cpus(machine());
    const Topology given = machine().topology->within(policy.unreserved_cpus(machine()) - kept);
    PlacementResult result = confine(policy);
    result.requested = kept;
    if (!result.ok) return result;

    std::string summary = "Reserved " + kinds_text(given) + " for other software";
    if (!given.cores().empty()) summary += ": " + cpus_text(given.cpus());
    if (std::ssize(given.cores()) < count) summary += "; one core always stays";
    result.message = summary + ". " + result.message;
    return result;
  });
}

PlacementResult PlacementControl::confine(Policy policy) {
  if (os_->groups(machine().launch).size() > 1) {
    return refusal("a process that spans processor groups has no mask. Pin its threads instead.");
  }
  const Adoption adoption = placer_.adopt(
      std::move(policy), [](const ThreadInfo&) { return true; }, Placer::Foreign::all);
  if (adoption.error) return refusal(adoption);

  const CpuSet now = process_affinity();
  std::string message =
      "The process has " + cpus_text(now) + ", set on " + counted(adoption.threads, "thread") + '.';
  if (!adoption.displaced.empty()) {
    message +=
        " Until their CPUs are back, these are not pinned: " + joined(adoption.displaced, ", ") +
        '.';
  }
  if (!adoption.isolation.empty()) message += " Isolation: " + adoption.isolation;
  return success(now, adoption.threads, message + note_limit(adoption.worker_cpus, members()));
}

CpuSet PlacementControl::process_affinity() const {
  // On Linux this is the union of the threads' masks, from which pins hide the CPUs between them.
  const CpuSet seen = os_->process_cpus() & machine().launch;
  const Policy policy = placer_.policy();
  return policy.pins_any() ? seen | usable(policy) : seen;
}

std::vector<PlacedThread> PlacementControl::threads() const {
  std::vector<PlacedThread> threads;
  std::set<ThreadId> listed;
  for (const ThreadInfo& thread : members()) {
    listed.insert(thread.os_id);
    threads.push_back(
        {thread.name, thread.os_id, thread.role, os_->cpus_of(thread.os_id).value_or(CpuSet{})});
  }
  for (const ThreadId id : os_->threads()) {
    const std::optional<CpuSet> cpus = listed.insert(id).second ? os_->cpus_of(id) : std::nullopt;
    if (cpus) threads.push_back({os_->name_of(id), id, std::nullopt, *cpus});
  }
  return threads;
}

}  // namespace takt::detail
