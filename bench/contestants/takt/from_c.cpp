// takt through its C interface.

#include <takt/takt.h>

#include <cstddef>
#include <vector>

#include "contestants/takt/stage.hpp"

namespace bench {
namespace {

// What the C++ task captures. C has only a pointer for it.
struct Link {
  Chain* chain;
  std::size_t index;
};

void run_link(void* data) {
  const Link& link = *static_cast<const Link*>(data);
  link.chain->run(link.index);
}

Measures chain_from_c(const Run& run, takt::Scheduler& host) {
  auto* const scheduler = reinterpret_cast<takt_scheduler*>(&host);
  std::vector<Link> links;
  return chain(run, [&](Chain& whole) {
    while (links.size() < whole.size) links.push_back({&whole, links.size()});  // in the warm-up
    takt_task* last = nullptr;
    for (Link& link : links) {
      takt_task* const before = last;
      if (takt_launch(scheduler, nullptr, &before, 1, run_link, &link, &last) != TAKT_OK)
        check(false, "every launch succeeds");
      takt_task_release(before);
    }
    check(takt_task_wait(last) == TAKT_OK, "the last link is done");
    takt_task_release(last);
  });
}

}  // namespace

void add_c_entries(Entries& entries) { entries.push_back({"c-chain", on_stage(chain_from_c)}); }

}  // namespace bench
