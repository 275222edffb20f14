# What every test program shares. It brings its own main(), which arms the watchdog.
add_library(takt_test_support STATIC
  counting_resource.cpp
  fixture.cpp
  gate.cpp
  log_collector.cpp
  watchdog.cpp)
target_include_directories(takt_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(takt_test_support PUBLIC takt::takt GTest::gtest)
takt_strict_warnings(takt_test_support)
takt_unify(takt_test_support)
if(CMAKE_CXX_FLAGS MATCHES "sanitize" OR CMAKE_CROSSCOMPILING_EMULATOR)
  target_compile_definitions(takt_test_support PRIVATE TAKT_TEST_SLOWED)
endif()

# An object, because from an archive it would lose to GoogleTest's main() if that came first.
add_library(takt_test_main OBJECT main.cpp)
target_include_directories(takt_test_main PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(takt_test_main PRIVATE GTest::gtest)
takt_strict_warnings(takt_test_main)
target_sources(takt_test_support INTERFACE $<TARGET_OBJECTS:takt_test_main>)

if(LINUX AND NOT CMAKE_CROSSCOMPILING)
  add_library(takt_many_cpus MODULE many_cpus_linux.cpp)
  target_compile_features(takt_many_cpus PRIVATE cxx_std_20)
  target_compile_options(takt_many_cpus PRIVATE -fno-sanitize=all)
  target_link_options(takt_many_cpus PRIVATE -fno-sanitize=all)
  takt_strict_warnings(takt_many_cpus)
endif()
