# What every test program shares. It brings its own main(), which arms the watchdog.
add_library(takt_test_support STATIC
  counting_resource.cpp
  fixture.cpp
  gate.cpp
  log_collector.cpp
  main.cpp
  watchdog.cpp)
target_include_directories(takt_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(takt_test_support PUBLIC takt::takt GTest::gtest)
takt_strict_warnings(takt_test_support)
