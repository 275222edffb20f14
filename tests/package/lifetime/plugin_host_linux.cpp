// Loads, uses and unloads a plug-in that holds takt, many times, on threads that outlive it.

#include <dlfcn.h>
#include <pthread.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>

#include "require.hpp"

namespace {

/// More than a process has pthread keys, so that leaking one for each load shows.
constexpr int loads = 1100;

bool is_mapped(const std::string& name) {
  std::ifstream maps{"/proc/self/maps"};
  return std::string{std::istreambuf_iterator<char>{maps}, {}}.find(name) != std::string::npos;
}

void load_use_and_unload(const char* path) {
  void* const plugin = dlopen(path, RTLD_NOW);
  require(plugin != nullptr, "the plug-in loads");
  const auto count_to = reinterpret_cast<int (*)(int)>(dlsym(plugin, "count_to"));
  require(count_to(100) == 100, "the plug-in works");
  dlclose(plugin);
  require(!is_mapped(path) && !is_mapped("libtakt"), "nothing keeps the plug-in or takt loaded");
}

/// The kernel lists a thread for a moment after it has been joined.
bool only_this_thread_remains() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{30};
  while (std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {}) > 1) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 2, "the one argument is the plug-in");
  for (int i = 0; i < loads / 2; ++i) {
    load_use_and_unload(argv[1]);
    std::thread{load_use_and_unload, argv[1]}.join();
  }
  require(only_this_thread_remains(), "no thread is left");
  pthread_key_t key{};
  require(pthread_key_create(&key, nullptr) == 0, "no key is left");
}
