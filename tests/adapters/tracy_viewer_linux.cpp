#include "adapters/tracy_viewer.hpp"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <common/TracyProtocol.hpp>
#include <common/TracyQueue.hpp>
#include <common/tracy_lz4.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "support/gate.hpp"

namespace takt::test {
namespace {

using tracy::QueueType;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "Tracy's client: expected %s\n", what);
  std::_Exit(1);
}

// Other programs may have Tracy's usual port, so this looks among the process's own descriptors.
std::optional<sockaddr_in> listening_address() {
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    int listens = 0;
    socklen_t size = sizeof listens;
    if (getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size) != 0 || listens == 0)
      continue;
    sockaddr_in address{};
    size = sizeof address;
    getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
    if (address.sin_family == AF_INET && address.sin_addr.s_addr == htonl(INADDR_LOOPBACK))
      return address;
  }
  return std::nullopt;
}

/// The socket to the client, which sends its messages in compressed blocks.
class Connection {
 public:
  Connection() {
    require(socket_ >= 0, "the environment that CTest sets");
    await([] { return listening_address().has_value(); });
    const sockaddr_in address = *listening_address();
    require(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
            "a connection");
    write(tracy::HandshakeShibboleth);
    write(std::uint32_t{tracy::ProtocolVersion});
    require(read<tracy::HandshakeStatus>() == tracy::HandshakeWelcome, "a welcome");
    if ((read<tracy::WelcomeMessage>().flags & tracy::WelcomeFlag::OnDemand) != 0)
      read<tracy::OnDemandPayloadMessage>();
  }
  // The client keeps the program from ending for as long as a viewer may have questions.
  ~Connection() { close(socket_); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void write(const auto& value) const {
    require(send(socket_, &value, sizeof value, 0) == sizeof value, "it to take a message");
  }

  /// The text lasts until the next call.
  std::string_view read_block() {
    std::vector<char> packed(read<tracy::lz4sz_t>());
    read(packed.data(), packed.size());
    // A block refers to earlier ones, so they follow each other as they do in the client's buffer.
    if (used_ > 2 * block_size) used_ = 0;
    char* const block = &ring_[used_];
    const int size = tracy::LZ4_decompress_safe_continue(
        &stream_, packed.data(), block, static_cast<int>(packed.size()), block_size);
    require(size >= 0, "an LZ4 block");
    used_ += static_cast<std::size_t>(size);
    return {block, static_cast<std::size_t>(size)};
  }

  static constexpr std::size_t block_size = tracy::TargetFrameSize;

 private:
  void read(void* into, std::size_t size) const {
    require(std::cmp_equal(recv(socket_, into, size, MSG_WAITALL), size), "more data");
  }
  template <class T>
  T read() const {
    T value{};
    read(&value, sizeof value);
    return value;
  }

  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
  tracy::LZ4_streamDecode_t stream_{};
  std::vector<char> ring_ = std::vector<char>(3 * block_size);
  std::size_t used_ = 0;
};

std::string_view take(std::string_view& bytes, std::size_t size) {
  require(size <= bytes.size(), "a whole message");
  return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

template <class T>
T take(std::string_view& bytes) {
  T value{};
  take(bytes, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

std::string take_terminated(std::string_view& bytes) {
  return take(bytes, bytes.find('\0') + 1).data();  // NOLINT(*-stringview-data-usage)
}

/// Builds one capture from the client's messages.
class Decoder {
 public:
  explicit Decoder(Connection& connection) : connection_(&connection) {}

  TracyCapture finish() {
    // The client sends a block that is far from full only once all its queues are empty.
    do {
      ask(tracy::ServerQueryString, reinterpret_cast<std::uintptr_t>("is there more?"));
    } while (last_block_size_ > Connection::block_size / 2);

    TracyCapture capture;
    for (auto& [id, thread] : threads_) {
      EXPECT_TRUE(thread.open.empty()) << "a zone has not ended";
      const std::string name = ask(tracy::ServerQueryThreadString, id);
      for (TracyZone& zone : thread.ended) {
        zone.thread = name;
        capture.zones.push_back(std::move(zone));
      }
    }
    std::map<std::uint64_t, std::string> sets;
    for (const std::uint64_t set : frames_) {
      if (!sets.contains(set)) sets[set] = set != 0 ? ask(tracy::ServerQueryFrameName, set) : "";
      capture.frames.push_back(sets[set]);
    }
    capture.frame_sets = sets.size();
    return capture;
  }

 private:
  struct Thread {
    std::vector<TracyZone> open;
    std::vector<TracyZone> ended;
  };

  std::string ask(tracy::ServerQuery query, std::uint64_t subject) {
    connection_->write(tracy::ServerQueryPacket{query, subject, 0});
    for (answer_.reset(); !answer_;) {
      std::string_view block = connection_->read_block();
      last_block_size_ = block.size();
      while (!block.empty()) decode_message(block);
    }
    return *answer_;
  }

  void decode_message(std::string_view& bytes) {
    tracy::QueueItem item{};
    const std::size_t size = tracy::QueueDataSize[static_cast<unsigned char>(bytes.front())];
    std::memcpy(&item, take(bytes, size).data(), size);
    const QueueType type = item.hdr.type;
    if (type == QueueType::SingleStringData || type == QueueType::SecondStringData ||
        type >= QueueType::StringData)
      text_ = take(bytes, take<std::uint16_t>(bytes));

    switch (type) {
      case QueueType::StringData:
      case QueueType::ThreadName:
      case QueueType::FrameName:
        answer_ = text_;
        break;
      case QueueType::ThreadContext:
        current_thread = item.threadCtx.thread;
        break;
      case QueueType::ZoneBeginAllocSrcLoc:
        begin_zone(text_);
        break;
      case QueueType::ZoneName:
        innermost_zone().own_name = text_;
        break;
      case QueueType::ZoneEnd:
        threads_[current_thread].ended.push_back(innermost_zone());
        threads_[current_thread].open.pop_back();
        break;
      case QueueType::FrameMarkMsg:
        frames_.push_back(std::uint64_t{item.frameMark.name});
        break;
      default:
        break;
    }
  }

  void begin_zone(std::string_view location) {
    TracyZone zone;
    take<std::uint32_t>(location);  // the colour
    zone.line = take<std::uint32_t>(location);
    zone.function = take_terminated(location);
    zone.file = take_terminated(location);
    zone.name = location;
    std::vector<TracyZone>& open = threads_[current_thread].open;
    if (!open.empty()) zone.parent = open.back().name;
    open.push_back(zone);
  }

  TracyZone& innermost_zone() {
    std::vector<TracyZone>& open = threads_[current_thread].open;
    require(!open.empty(), "an open zone");
    return open.back();
  }

  // The client says only when this changes, so it carries over from one capture to the next.
  static inline std::uint32_t current_thread = 0;

  Connection* connection_;
  std::map<std::uint32_t, Thread> threads_;
  std::vector<std::uint64_t> frames_;
  std::string text_;  // the latest string, which belongs to the message that follows it
  std::optional<std::string> answer_;
  std::size_t last_block_size_ = 0;
};

}  // namespace

TracyCapture capture_with_tracy(const std::function<void()>& play) {
  static Connection connection;  // a client may accept only one
  play();
  return Decoder{connection}.finish();
}

}  // namespace takt::test
