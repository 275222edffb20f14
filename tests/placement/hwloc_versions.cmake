# Checks that FindHwloc accepts only the versions that takt can be built with, on made-up headers.
file(REMOVE_RECURSE ${FOLDER})
file(WRITE ${FOLDER}/CMakeLists.txt [[
  cmake_minimum_required(VERSION 3.25)
  project(probe NONE)
  find_package(Hwloc REQUIRED)
]])

function(expect api_version is_usable)
  file(WRITE ${FOLDER}/${api_version}/hwloc.h "#define HWLOC_API_VERSION ${api_version}\n")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -G ${GENERATOR} -S ${FOLDER} -B ${FOLDER}/${api_version}/build
      -DCMAKE_MODULE_PATH=${MODULES} -DHwloc_INCLUDE_DIR=${FOLDER}/${api_version}
      -DHwloc_LIBRARY=hwloc
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if((failed AND is_usable) OR (NOT failed AND NOT is_usable))
    message(SEND_ERROR "hwloc's API ${api_version} should have been usable: ${is_usable}")
  endif()
endfunction()

expect(0x00010b06 FALSE)
expect(0x00020400 FALSE)
expect(0x00020500 TRUE)
expect(0x00020c00 TRUE)
expect(0x00030000 FALSE)
