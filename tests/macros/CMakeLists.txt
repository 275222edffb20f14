# The public headers compile among the macros of windows.h, Xlib and Qt, and leave them as they were.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/takt/*.hpp)
list(APPEND headers takt/takt.h takt/adapters/tracy.hpp)
add_executable(macros_test macros_test.cpp)
target_link_libraries(macros_test PRIVATE takt::takt)
takt_strict_warnings(macros_test)
add_test(NAME macros_test COMMAND macros_test)

list(APPEND headers takt/adapters/box2d.hpp)
if(TARGET takt_jolt_scene)
  list(APPEND headers takt/adapters/jolt.hpp)
  target_link_libraries(macros_test PRIVATE takt_jolt_scene)
endif()
find_package(EnTT CONFIG QUIET)
if(EnTT_FOUND)
  list(APPEND headers takt/adapters/entt.hpp)
  target_link_libraries(macros_test PRIVATE EnTT::EnTT)
endif()

list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT every_header.hpp CONTENT "${includes}")
target_include_directories(macros_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME every_header_hides_macros
         COMMAND ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/include/takt
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/check_wrapped.cmake)
