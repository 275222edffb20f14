// Keeps Tracy's client off the network. A prebuilt client announces itself by UDP broadcast, which
// no setting stops, and listens on every interface unless the environment says otherwise. So this
// replaces the C library's `socket`. The client carries on without a socket that it is refused.

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int socket(int domain, int type, int protocol) noexcept {
  const char* const only_localhost = std::getenv("TRACY_ONLY_LOCALHOST");  // NOLINT(*-mt-unsafe)
  if (type == SOCK_STREAM && only_localhost != nullptr && std::string_view{only_localhost} == "1")
    return static_cast<int>(syscall(SYS_socket, domain, type, protocol));
  errno = EACCES;
  return -1;
}
