# Builds TARGET in the folder BUILD, and passes if that gives one short error that matches EXPECTED.
set(max_lines 60)

execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target ${TARGET}
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REGEX MATCHALL " error: " errors "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)

if(NOT error_count EQUAL 1 OR line_count GREATER max_lines OR NOT output MATCHES "${EXPECTED}")
  message(FATAL_ERROR "Expected one error of at most ${max_lines} lines that matches "
                      "'${EXPECTED}', but got ${error_count} in ${line_count}:\n${output}")
endif()
