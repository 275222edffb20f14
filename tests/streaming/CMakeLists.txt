# Unloading, hurrying, promises, blocking work, and reloading code.
takt_add_test(streaming_test LIBRARIES takt_contract_support SOURCES
  blocking_test.cpp
  coroutine_kinds_test.cpp
  hurry_test.cpp
  promise_test.cpp
  short_lived_names_test.cpp
  unload_test.cpp)
takt_add_seeded_run(streaming_test)
takt_add_many_cpus_run(streaming_test)

if(NOT LINUX OR CMAKE_CROSSCOMPILING OR NOT TAKT_PROBES)
  return()
endif()

# The plug-in calls the host's takt. Its symbols are hidden, or g++ would keep it loaded.
add_library(reload_plugin MODULE plugin.cpp)
target_compile_features(reload_plugin PRIVATE cxx_std_20)
target_include_directories(reload_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_compile_options(reload_plugin PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
set_target_properties(reload_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
takt_strict_warnings(reload_plugin)

takt_add_test(reload_test LIBRARIES takt_contract_support ${CMAKE_DL_LIBS}
  SOURCES reload_linux_test.cpp NO_PCH)
target_compile_definitions(reload_test PRIVATE TAKT_PLUGIN="$<TARGET_FILE:reload_plugin>")
set_target_properties(reload_test PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(reload_test reload_plugin)
