takt_add_test(box2d_test SOURCES box2d_test.cpp LIBRARIES takt_test_support)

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
