# The C interface, called from C++. tests/package has the programs in C and in C#.
takt_add_test(c_interface_test LIBRARIES takt_test_support SOURCES
  arguments_test.cpp
  console_test.cpp
  frames_test.cpp
  tasks_test.cpp)
