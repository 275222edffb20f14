# A library of its own, needing only takt, so that the benchmark and the tests can run it too.
add_library(takt_crowd STATIC grid.cpp simulation.cpp systems.cpp world.cpp)
target_include_directories(takt_crowd PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(takt_crowd PUBLIC takt::takt)
takt_strict_warnings(takt_crowd)
