# The manual quotes the examples, so its code counts as compiled only in a build that has them.
if(NOT TAKT_BUILD_EXAMPLES OR MSVC)
  return()
endif()
find_package(Python3 COMPONENTS Interpreter QUIET)
if(NOT Python3_FOUND)
  message(STATUS "takt: Python was not found, so the code in the manual is not checked")
  return()
endif()
add_test(NAME docs.code COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_code.py
                                ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER})
