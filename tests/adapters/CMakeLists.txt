takt_add_test(box2d_test SOURCES box2d_test.cpp LIBRARIES takt_test_support)
takt_add_test(job_relay_test SOURCES job_relay_test.cpp LIBRARIES takt_test_support)

include(${PROJECT_SOURCE_DIR}/examples/jolt_scene/JoltScene.cmake)
if(TARGET takt_jolt_scene)
  takt_add_test(jolt_test SOURCES jolt_test.cpp LIBRARIES takt_test_support takt_jolt_scene NO_PCH)
  # It supplies the profiler that a distribution build of Jolt lacks.
  get_target_property(jolt_macros Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
  if("JPH_SHARED_LIBRARY" IN_LIST jolt_macros AND NOT jolt_macros MATCHES "PROFILE")
    takt_add_test(jolt_profiler_test SOURCES jolt_profiler_test.cpp
                  LIBRARIES takt_test_support takt_jolt_scene NO_PCH)
    target_compile_definitions(jolt_profiler_test PRIVATE JPH_PROFILE_ENABLED)
  endif()
endif()

find_package(EnTT CONFIG QUIET)
if(EnTT_FOUND)
  takt_add_test(entt_test SOURCES entt_test.cpp LIBRARIES takt_test_support EnTT::EnTT NO_PCH)
else()
  message(STATUS "takt: EnTT was not found, so its tests and example are left out")
endif()

find_package(Tracy CONFIG QUIET)
if(NOT Tracy_FOUND)
  message(STATUS "takt: Tracy was not found, so its tests are left out")
elseif(LINUX AND TAKT_PROBES)
  takt_add_test(tracy_test LIBRARIES takt_test_support Tracy::TracyClient NO_PCH SOURCES
    tracy_sockets_linux.cpp
    tracy_test.cpp
    tracy_viewer_linux.cpp)
  # The client listens on 127.0.0.1 alone, traces no other program, and accepts any CPU's clock.
  set_property(TEST tracy_test APPEND PROPERTY ENVIRONMENT
    TRACY_ONLY_LOCALHOST=1 TRACY_ONLY_IPV4=1 TRACY_NO_SYS_TRACE=1 TRACY_NO_INVARIANT_CHECK=1)
endif()
