takt_add_test(console_tests SOURCES console_test.cpp script_test.cpp LIBRARIES takt_test_support)
