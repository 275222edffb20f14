add_subdirectory(simulation)

find_package(CLI11 CONFIG QUIET)
find_path(TAKT_STB_DIR stb_image_write.h PATH_SUFFIXES stb)
if(NOT CLI11_FOUND OR NOT TAKT_STB_DIR)
  message(STATUS "takt: CLI11 or stb was not found, so the demo is left out")
  return()
endif()

# stb comes as headers, whose code one file has to ask for.
file(CONFIGURE OUTPUT stb.cpp CONTENT [[
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb_image.h>
#include <stb_image_write.h>
#include <stb_perlin.h>
]])
add_library(crowd_stb STATIC ${CMAKE_CURRENT_BINARY_DIR}/stb.cpp)
target_include_directories(crowd_stb SYSTEM PUBLIC ${TAKT_STB_DIR})
set_target_properties(crowd_stb PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(crowd
  controls.cpp
  frame_times.cpp
  game.cpp
  graphics/image.cpp
  graphics/painter.cpp
  graphics/png.cpp
  main.cpp
  options.cpp
  streaming/streamer.cpp
  streaming/tile_files.cpp
  terminal.cpp)
target_link_libraries(crowd PRIVATE takt_crowd crowd_stb CLI11::CLI11)
takt_strict_warnings(crowd)
if(NOT MSVC)
  # CLI11 is slow to optimise, and runs once.
  set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
if(TARGET takt::placement)
  target_link_libraries(crowd PRIVATE takt::placement)
  target_compile_definitions(crowd PRIVATE CROWD_HAS_PLACEMENT)
endif()

find_package(SDL2 CONFIG QUIET)
if(SDL2_FOUND)
  target_sources(crowd PRIVATE window/activity.cpp window/sdl_window.cpp window/strip.cpp)
  target_link_libraries(crowd PRIVATE SDL2::SDL2)
  target_compile_definitions(crowd PRIVATE SDL_MAIN_HANDLED)
else()
  message(STATUS "takt: SDL2 was not found, so the demo has no --window")
  target_sources(crowd PRIVATE window/no_window.cpp)
endif()

if(TAKT_BUILD_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/demo tests)
endif()
