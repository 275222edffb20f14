find_package(Python3 COMPONENTS Interpreter QUIET)
if(NOT Python3_FOUND)
  message(STATUS "takt: Python was not found, so the demo is not tested")
  return()
endif()

add_test(NAME demo COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/demo_test.py
                           $<TARGET_FILE:crowd>)
