#include "os/posix_qos.hpp"

#if defined(__APPLE__)
#include <pthread.h>
#include <pthread/qos.h>
#endif

namespace takt::detail::os {

#if defined(__APPLE__)

static_assert(Qos{}.service_class == QOS_CLASS_UNSPECIFIED);

Qos own_qos() noexcept {
  qos_class_t service_class = QOS_CLASS_UNSPECIFIED;
  int relative_priority = 0;
  pthread_get_qos_class_np(pthread_self(), &service_class, &relative_priority);
  return {.service_class = service_class, .relative_priority = relative_priority};
}

Qos qos_for(ThreadPriority priority) noexcept {
  // Not QOS_CLASS_BACKGROUND, which is for work whose results the user does not see.
  if (priority == ThreadPriority::low) return {.service_class = QOS_CLASS_UTILITY};
  if (priority == ThreadPriority::high) return {.service_class = QOS_CLASS_USER_INTERACTIVE};
  return {};
}

bool adopt_qos(Qos qos) noexcept {
  return pthread_set_qos_class_self_np(static_cast<qos_class_t>(qos.service_class),
                                       qos.relative_priority) == 0;
}

#else

Qos own_qos() noexcept { return {}; }
Qos qos_for(ThreadPriority /*priority*/) noexcept { return {}; }
bool adopt_qos(Qos /*qos*/) noexcept { return false; }

#endif

}  // namespace takt::detail::os
