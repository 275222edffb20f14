# The models need Relacy, Linux, and the instrumentation of ThreadSanitizer to themselves.
find_path(RELACY_INCLUDE_DIR relacy/relacy.hpp)
if(NOT RELACY_INCLUDE_DIR OR NOT LINUX OR CMAKE_CROSSCOMPILING
   OR CMAKE_CXX_FLAGS MATCHES "-fsanitize|-fno-exceptions|-fno-rtti")
  message(STATUS "takt: the models are left out")
  return()
endif()

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

add_library(takt_model_settings INTERFACE)
target_compile_features(takt_model_settings INTERFACE cxx_std_20)
target_include_directories(takt_model_settings INTERFACE
  shim . .. ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(takt_model_settings SYSTEM INTERFACE ${RELACY_INCLUDE_DIR})
# Fortified jumps refuse to cross to another fiber's stack. Fixed addresses suit addr2line.
target_compile_options(takt_model_settings INTERFACE -g1 -U_FORTIFY_SOURCE -fno-pie)
target_link_options(takt_model_settings INTERFACE -no-pie)

# takt_add_checked(<name> <source>...): code whose every access the checker sees, as one unit.
function(takt_add_checked name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE takt_model_settings)
  target_compile_options(${name} PRIVATE -O1 -fsanitize=thread
    $<$<CXX_COMPILER_ID:GNU>:--param=tsan-instrument-func-entry-exit=0>)
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  takt_strict_warnings(${name})
endfunction()

get_target_property(core takt SOURCES)
list(FILTER core EXCLUDE REGEX "/src/(os|inspect|recorder|console|c)/")
takt_add_checked(takt_model_core ${core})
set_target_properties(takt_model_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Each file holds the models whose names begin with its own.
set(subjects active_set dead_edges deque mpsc_queue trace_ring signals heap pool on_call graph wait
  named loop flow systems streaming shutdown)
list(TRANSFORM subjects APPEND _model.cpp OUTPUT_VARIABLE models)
takt_add_checked(takt_model_models ${models})

# One unit, so that the checker's steps inline into each other.
set(relacy_users checker/atomics.cpp checker/memory.cpp checker/threads.cpp)
add_executable(takt_model ${relacy_users} checker/hooks.cpp checker/main.cpp checker/os.cpp
  ../support/inert_os.cpp
  ${PROJECT_SOURCE_DIR}/src/os/migration.cpp ${PROJECT_SOURCE_DIR}/src/os/no_migration.cpp)
set_source_files_properties(${relacy_users} PROPERTIES UNITY_GROUP relacy)
set_target_properties(takt_model PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(takt_model PRIVATE takt_model_settings takt_model_models takt_model_core)
target_compile_options(takt_model PRIVATE -O2)
takt_strict_warnings(takt_model)

foreach(subject IN LISTS subjects)
  add_test(NAME model.${subject} COMMAND takt_model ${subject}.)
  set_tests_properties(model.${subject} PROPERTIES LABELS model TIMEOUT 120)
endforeach()
