// at_thread_exit for Microsoft's runtime, which runs a module's thread_local destructors while the
// module's other variables are intact, and never after it has been unloaded. A fiber-local callback
// would be wrong in a host that uses fibers: it runs when a fiber is deleted.

#include "os/os.hpp"

namespace takt::detail::os {

void at_thread_exit(void (*hook)() noexcept) noexcept {
  struct CallAtExit {
    void (*hook)() noexcept;
    ~CallAtExit() { hook(); }
  };
  // Keeps a static destructor on the main thread away from an object that is gone by then.
  static thread_local bool armed = false;
  if (armed) return;
  armed = true;
  static thread_local const CallAtExit call{hook};
}

}  // namespace takt::detail::os
