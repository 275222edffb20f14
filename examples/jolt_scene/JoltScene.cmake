# Defines takt_jolt_scene, if Jolt is installed: the scene that the example, the tests and the
# benchmark all step. Linking it brings Jolt, with the flags and macros that Jolt needs.
include_guard(GLOBAL)

find_package(Jolt CONFIG QUIET GLOBAL)
if(NOT Jolt_FOUND)
  message(STATUS "takt: Jolt Physics was not found, so its tests and example are left out")
  return()
endif()

# Jolt's package picks macros that change its classes by our configuration, even when it was
# installed in one configuration alone. Keep those that its library was built with.
get_target_property(jolt_configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
if(jolt_configurations STREQUAL "DISTRIBUTION")
  get_target_property(jolt_macros Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
  string(GENEX_STRIP "${jolt_macros}" jolt_macros)
  set_property(TARGET Jolt::Jolt PROPERTY INTERFACE_COMPILE_DEFINITIONS ${jolt_macros} JPH_NO_DEBUG)
endif()

add_library(takt_jolt_scene STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/jolt_scene.cpp)
target_compile_features(takt_jolt_scene PUBLIC cxx_std_20)
target_include_directories(takt_jolt_scene PUBLIC ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(takt_jolt_scene PUBLIC Jolt::Jolt)
if(NOT MSVC)
  # Jolt has no type information, so a class that derives from one of its own cannot have any.
  target_compile_options(takt_jolt_scene PUBLIC -fno-rtti)
endif()
takt_strict_warnings(takt_jolt_scene)
