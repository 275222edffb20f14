add_subdirectory(os)

takt_add_test(unit_tests INTERNAL
  SOURCES floating_point_test.cpp generations_test.cpp heap_test.cpp loop_cost_test.cpp tag_test.cpp
  LIBRARIES takt_test_support)

takt_add_test(memory_unit_tests INTERNAL
  SOURCES context_table_test.cpp spin_allowance_test.cpp steal_ring_test.cpp
          trim_pass_test.cpp trim_test.cpp
  LIBRARIES takt_test_support)

# These tests include the core's own headers, which must read as they do in the core.
if(NOT TAKT_PROBES)
  target_compile_definitions(unit_tests PRIVATE TAKT_NO_PROBES)
  target_compile_definitions(memory_unit_tests PRIVATE TAKT_NO_PROBES)
endif()
