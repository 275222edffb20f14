# Finds hwloc, which ships no CMake package, and defines Hwloc::hwloc. It is installed with takt,
# because a static takt::placement passes the dependency on.
find_path(Hwloc_INCLUDE_DIR hwloc.h)
find_library(Hwloc_LIBRARY NAMES hwloc libhwloc)
mark_as_advanced(Hwloc_INCLUDE_DIR Hwloc_LIBRARY)

# takt needs 2.5's way to read a machine without moving the calling thread, and hwloc 3 changes the
# calls that takt makes. The API version is that of the last release that added to the interface.
set(Hwloc_USABLE_VERSION FALSE)
if(EXISTS "${Hwloc_INCLUDE_DIR}/hwloc.h")
  file(STRINGS "${Hwloc_INCLUDE_DIR}/hwloc.h" Hwloc_API_LINE REGEX "^#define HWLOC_API_VERSION ")
  if(Hwloc_API_LINE MATCHES "0x[0-9a-fA-F]+")
    math(EXPR Hwloc_API_MAJOR "${CMAKE_MATCH_0} >> 16")
    math(EXPR Hwloc_API_MINOR "(${CMAKE_MATCH_0} >> 8) & 255")
    if(Hwloc_API_MAJOR EQUAL 2 AND Hwloc_API_MINOR GREATER_EQUAL 5)
      set(Hwloc_USABLE_VERSION TRUE)
    endif()
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Hwloc
  REQUIRED_VARS Hwloc_LIBRARY Hwloc_INCLUDE_DIR Hwloc_USABLE_VERSION
  REASON_FAILURE_MESSAGE "takt needs hwloc 2, from version 2.5.")

if(Hwloc_FOUND AND NOT TARGET Hwloc::hwloc)
  add_library(Hwloc::hwloc UNKNOWN IMPORTED)
  set_target_properties(Hwloc::hwloc PROPERTIES
    IMPORTED_LOCATION "${Hwloc_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${Hwloc_INCLUDE_DIR}")
endif()
