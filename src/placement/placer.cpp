#include "placement/placer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "placement/cpu_text.hpp"
#include "placement/seating.hpp"

namespace takt::detail {
namespace {

// A listing can skip a thread, so one pass that finds nothing to do is not enough.
constexpr int quiet_passes = 2;
// Ends a sweep among threads that are so short-lived that no pass is ever quiet.
constexpr int max_passes = 32;

// The host may have pinned the main thread, and then the workers still show what the launch was.
CpuSet launch_cpus(const Affinity& os, std::span<const ThreadInfo> threads) {
  CpuSet cpus = os.launch_cpus();
  for (const ThreadInfo& thread : threads) cpus = cpus | os.cpus_of(thread.os_id).value_or(cpus);
  return cpus;
}

}  // namespace

Placer::Placer(Affinity& os, std::optional<Topology> topology, SchedulerHooks hooks,
               std::span<const ThreadInfo> existing)
    : os_(os),
      machine_{os, launch_cpus(os, existing), std::move(topology)},
      hooks_(std::move(hooks)),
      state_{Layout{machine_, {}, {}}} {
  for (const ThreadInfo& thread : existing) existing_.insert(thread.os_id);
}

Policy Placer::policy() const {
  const std::scoped_lock lock{mutex_};
  return state_.layout.policy();
}

std::vector<ThreadInfo> Placer::members() const {
  hooks_.await_threads();
  const std::scoped_lock lock{mutex_};
  std::vector<ThreadInfo> threads;
  threads.reserve(state_.members.size());
  for (const auto& entry : state_.members) threads.push_back(entry.second.info);
  return threads;
}

Adoption Placer::adopt(Policy policy, const Scope& scope, Foreign foreign) {
  hooks_.await_threads();
  const std::scoped_lock lock{mutex_};
  State old = state_;
  Moves moves{os_};
  Adoption adoption = apply(std::move(policy), scope, foreign, moves);
  if (moves.error()) {
    state_ = std::move(old);
    moves.undo(state_.layout.process());
    adoption = {.error = moves.error()};
    for (const ThreadId id : moves.refused()) {
      const Member* member = member_with(id);
      adoption.refused.push_back({member ? member->info.name : os_.name_of(id), id,
                                  member ? std::optional{member->info.role} : std::nullopt,
                                  os_.cpus_of(id).value_or(CpuSet{})});
    }
  }
  for (const auto& entry : state_.members) tell_cache_group(entry.second.info);
  tell_of_workers();
  return adoption;
}

void Placer::release() {
  hooks_.await_threads();
  const std::scoped_lock lock{mutex_};
  const bool confined = state_.layout.policy().confines_process();
  Moves moves{os_};
  apply(
      {}, [&](const ThreadInfo& thread) { return confined || state_.homes.contains(thread.os_id); },
      confined ? Foreign::all : Foreign::heirs, moves);
  for (const auto& entry : state_.members) hooks_.set_cache_group(entry.first, std::nullopt);
  tell_of_workers();
}

Adoption Placer::apply(Policy policy, const Scope& scope, Foreign foreign, Moves& moves) {
  const CpuSet old_process = state_.layout.process();
  // Every home is noted before anything moves: the process mask can overwrite a thread's own, and
  // a thread that is started meanwhile has no mask of its own to come back to.
  if (foreign == Foreign::all) {
    for (const ThreadId id : os_.threads()) {
      if (const auto now = moves.before(id)) remember_home(id, *now);
    }
  }
  std::vector<Member*> affected;
  for (auto& [index, member] : state_.members) {
    const auto now = scope(member.info) ? moves.before(member.info.os_id) : std::nullopt;
    if (!now) continue;
    remember_home(member.info.os_id, *now);
    affected.push_back(&member);
  }

  lay_out(std::move(policy));
  Adoption adoption{.isolation = state_.layout.isolation().description};
  if (foreign == Foreign::all && !moves.move_process(old_process, state_.layout.process())) {
    return adoption;
  }
  for (Member* member : affected) {
    const auto cpus =
        settle(*member, foreign == Foreign::all ? IfRefused::go_home : IfRefused::fail, moves);
    if (!cpus) continue;
    ++adoption.threads;
    adoption.cpus = adoption.cpus | *cpus;
    if (member->pin.empty() && state_.layout.policy().pin_of(member->info).stands()) {
      adoption.displaced.push_back(member->info.name);
    }
  }
  if (foreign == Foreign::all) sweep(moves, adoption);
  if (foreign == Foreign::heirs) release_heirs(moves);
  adoption.worker_cpus = worker_cpus();
  return adoption;
}

void Placer::lay_out(Policy policy) {
  std::vector<ThreadInfo> named;
  for (const auto& [index, member] : state_.members) {
    if (member.info.role == ThreadRole::named) named.push_back(member.info);
  }
  state_.layout = Layout{machine_, std::move(policy), named};
}

void Placer::remember_home(ThreadId thread, const CpuSet& now) {
  if (state_.homes.contains(thread)) return;
  // A thread that has every CPU there is should also have those that come back later.
  const bool own = !state_.layout.policy().confines_process() && !is_heir(thread, now) &&
                   now != machine_.launch && now != os_.available(machine_.launch);
  state_.homes[thread] = own ? now : machine_.launch;
}

std::vector<CpuSet> Placer::homes_of(ThreadId thread, const CpuSet& now) const {
  const CpuSet& process = state_.layout.process();
  const auto home = state_.homes.find(thread);
  std::vector<CpuSet> choices{home == state_.homes.end() ? process : home->second & process};
  // If that is gone or spans groups, the thread gets a whole group, and its present one if it can.
  std::vector<CpuSet> groups = os_.groups(process);
  std::ranges::partition(groups, [&](const CpuSet& cpus) { return !(cpus & now).empty(); });
  choices.insert(choices.end(), groups.begin(), groups.end());
  return choices;
}

std::optional<CpuSet> Placer::settle(Member& member, IfRefused if_refused, Moves& moves) {
  const Policy& policy = state_.layout.policy();
  const ThreadId id = member.info.os_id;
  const CpuSet pin = state_.layout.mask_of(member.info);
  std::vector<CpuSet> choices;
  if (pin.empty() || if_refused == IfRefused::go_home) {
    choices = homes_of(id, moves.before(id).value_or(CpuSet{}));
  }
  // A process mask overrides a thread's own, as it does for every other thread.
  if (if_refused == IfRefused::go_home && policy.confines_process()) {
    choices = {state_.layout.process()};
  }
  choices.insert(choices.begin(), pin);

  if (!pin.empty() && given_out_.empty()) {
    for (const ThreadId elder : os_.threads()) elders_.insert(elder);
  }
  std::optional<CpuSet> cpus = moves.move(id, choices);
  const bool pinned = cpus && !pin.empty() && (*cpus - pin).empty();
  member.pin = pinned ? pin : CpuSet{};
  member.trimmed = pinned ? pin - *cpus : CpuSet{};
  if (pinned && std::ranges::count(given_out_, *cpus) == 0) given_out_.push_back(*cpus);

  if (!policy.pin_of(member.info).stands() && !policy.confines_process()) state_.homes.erase(id);
  return cpus;
}

// Threads start and end meanwhile, and a new one may have copied a mask that was not yet changed.
void Placer::sweep(Moves& moves, Adoption& adoption) {
  const bool confined = state_.layout.policy().confines_process();
  std::set<ThreadId> done;
  for (const auto& entry : state_.members) done.insert(entry.second.info.os_id);
  std::vector<ThreadId> moved(done.begin(), done.end());

  for (int pass = 0, quiet = 0; pass < max_passes && quiet < quiet_passes; ++pass) {
    os_.await_children(std::exchange(moved, {}));
    for (const ThreadId id : os_.threads()) {
      if (!done.insert(id).second) continue;
      const std::optional<CpuSet> before = moves.before(id);
      const std::optional<CpuSet> after =
          moves.move(id, confined ? std::vector{state_.layout.process()}
                                  : homes_of(id, before.value_or(CpuSet{})));
      if (after) ++adoption.threads;
      if (!after || after != before) moved.push_back(id);
    }
    quiet = moved.empty() ? quiet + 1 : 0;
  }
  std::erase_if(state_.homes, [&](const auto& home) {
    return !done.contains(home.first) || (!confined && member_with(home.first) == nullptr);
  });
}

void Placer::release_heirs(Moves& moves) {
  for (const ThreadId id : os_.threads()) {
    const std::optional<CpuSet> now = os_.cpus_of(id);
    if (now && member_with(id) == nullptr && is_heir(id, *now)) moves.move(id, homes_of(id, *now));
  }
}

bool Placer::is_heir(ThreadId thread, const CpuSet& now) const {
  return !elders_.contains(thread) && std::ranges::count(given_out_, now) != 0;
}

// Any other mask is the host's choice, or was set from outside the process, and must stay.
bool Placer::has_inherited_a_policy(const ThreadInfo& thread, const CpuSet& now) const {
  const Policy& policy = state_.layout.policy();
  // A named thread may be the host's, with a mask of its own. Any other has its creator's.
  if (policy.confines_process() && thread.role != ThreadRole::named) return true;
  // With no pin left, a mask that the whole process has only happens to equal a former one.
  return is_heir(thread.os_id, now) && (policy.pins_any() || now != os_.process_cpus());
}

const Placer::Member* Placer::member_with(ThreadId thread) const {
  const auto found = std::ranges::find(state_.members, thread,
                                       [](const auto& entry) { return entry.second.info.os_id; });
  return found == state_.members.end() ? nullptr : &found->second;
}

void Placer::thread_joined(const ThreadInfo& thread) noexcept {
  std::unique_lock lock{mutex_};
  Member& member = state_.members[thread.index] = {thread};
  Moves moves{os_};
  const std::optional<CpuSet> now = moves.before(thread.os_id);
  if (existing_.erase(thread.os_id) == 0 && now) {
    const Policy policy = state_.layout.policy();
    if (thread.role == ThreadRole::named) lay_out(policy);
    const bool inherited = has_inherited_a_policy(thread, *now);
    if (inherited || policy.pin_of(thread).stands()) {
      const bool is_own_mask = !inherited && thread.role == ThreadRole::named;
      remember_home(thread.os_id, is_own_mask ? *now : machine_.launch);
      settle(member, IfRefused::go_home, moves);
    }
    if (thread.role == ThreadRole::named) follow_isolation(moves);
  }
  tell_cache_group(thread);
  if (is_worker(thread.role)) tell_of_workers();

  const CpuSet wanted = state_.layout.mask_of(thread);
  if (wanted == member.pin) return;
  lock.unlock();
  hooks_.log(LogLevel::warning, "The OS refused " + cpus_text(wanted) + " to " + thread.name + '.');
}

void Placer::thread_leaving(const ThreadInfo& thread) noexcept {
  const std::scoped_lock lock{mutex_};
  const auto left = state_.members.extract(thread.index);
  if (!left) return;
  hooks_.set_cache_group(thread.index, std::nullopt);
  Moves moves{os_};
  const Policy policy = state_.layout.policy();
  if (thread.role == ThreadRole::named) {
    // One that detaches lives on, and leaves the pin to its successor.
    const CpuSet& pin = left.mapped().pin;
    if (!pin.empty()) moves.move(thread.os_id, homes_of(thread.os_id, pin));
    lay_out(policy);
    follow_isolation(moves);
  }
  if (!policy.confines_process()) state_.homes.erase(thread.os_id);
}

// The isolation depends on which named threads there are.
void Placer::follow_isolation(Moves& moves) {
  for (auto& [index, member] : state_.members) {
    if (state_.layout.policy().pin_of(member.info).isolated &&
        member.pin != state_.layout.mask_of(member.info)) {
      settle(member, IfRefused::go_home, moves);
      tell_cache_group(member.info);
    }
  }
  tell_of_workers();
}

CpuSet Placer::worker_cpus() const {
  CpuSet cpus = os_.available(state_.layout.workers());
  for (const auto& [index, member] : state_.members) {
    if (is_worker(member.info.role)) cpus = cpus - member.trimmed;
  }
  return cpus;
}

void Placer::tell_cache_group(const ThreadInfo& thread) const {
  const std::optional<CpuSet> cpus = os_.cpus_of(thread.os_id);
  if (machine_.topology && cpus) {
    hooks_.set_cache_group(thread.index, cache_group(*machine_.topology, *cpus));
  }
}

void Placer::tell_of_workers() {
  const CpuSet cpus = worker_cpus();
  const std::optional<int> limit = cpus.empty() ? std::nullopt : std::optional{cpus.count()};
  if (std::exchange(worker_limit_, limit) != limit) hooks_.limit_workers(limit);

  const auto keeps_to_its_side = [&cpus](const auto& entry) {
    const Member& member = entry.second;
    if (is_worker(member.info.role)) return !member.pin.empty();
    return member.info.role != ThreadRole::named ||
           (!member.pin.empty() && (member.pin & cpus).empty());
  };
  hooks_.set_workers_apart(limit && std::ranges::all_of(state_.members, keeps_to_its_side));
}

}  // namespace takt::detail
