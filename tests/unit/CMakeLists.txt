add_subdirectory(os)

takt_add_test(unit_tests INTERNAL SOURCES shifts_test.cpp LIBRARIES takt_test_support)
