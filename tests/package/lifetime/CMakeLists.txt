# takt in a process that loads modules, forks and exits.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_program(static_scheduler takt::takt)
add_program(fork_posix takt::takt)

add_library(module SHARED module.cpp)
target_link_libraries(module PRIVATE takt::takt)
add_program(module_host module takt::takt)

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE takt::takt)
find_package(Threads REQUIRED)
add_executable(plugin_host plugin_host_linux.cpp)
target_link_libraries(plugin_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME plugin_host COMMAND plugin_host $<TARGET_FILE:plugin>)
