// takt through its C interface.

#include <takt/takt.h>

#include <cstdint>

#include "contestants/takt/stage.hpp"

namespace bench {
namespace {

// The C++ task captures the chain and an index. C has one word for that, which holds the index.
Chain* current_chain = nullptr;

void run_link(void* index) { current_chain->run(reinterpret_cast<std::uintptr_t>(index)); }

Measures chain_from_c(const Run& run, takt::Scheduler& host) {
  auto* const scheduler = reinterpret_cast<takt_scheduler*>(&host);
  return chain(run, [&](Chain& links) {
    current_chain = &links;
    takt_task* last = nullptr;
    for (std::uintptr_t link = 0; link < links.size; ++link) {
      takt_task* const before = last;
      void* const index = reinterpret_cast<void*>(link);
      if (takt_launch(scheduler, nullptr, &before, 1, run_link, index, &last) != TAKT_OK)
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
