# What `cmake --install` and CPack lay down: the libraries, their headers, and the files by which
# CMake and pkg-config find them. None of those holds the prefix, so an installation can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/takt)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# takt_install_library(<target> <name> [REQUIRES <pkg-config module>...] [LIBS <flag>...])
function(takt_install_library target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "REQUIRES;LIBS")
  install(TARGETS ${target} EXPORT ${name}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name}-targets NAMESPACE takt:: DESTINATION ${cmake_dir})

  set(here ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${here}
             OUTPUT_VARIABLE include_dir)
  list(JOIN arg_REQUIRES ", " requires)
  list(JOIN arg_LIBS " " libs)
  set(definitions "$<TARGET_PROPERTY:${target},INTERFACE_COMPILE_DEFINITIONS>")
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/takt.pc.in ${name}.pc.in @ONLY)
  file(GENERATE OUTPUT $<CONFIG>/${name}.pc INPUT ${PROJECT_BINARY_DIR}/${name}.pc.in)
  install(FILES ${PROJECT_BINARY_DIR}/$<CONFIG>/${name}.pc DESTINATION ${pkgconfig_dir})
endfunction()

# A C compiler does not link the C++ library by itself, and an archive cannot ask for it.
set(cxx_runtime "")
if(NOT BUILD_SHARED_LIBS)
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^(stdc[+][+]|c[+][+](abi)?|m)$")
  list(REMOVE_DUPLICATES cxx_runtime)
  list(TRANSFORM cxx_runtime PREPEND -l)
endif()

if(TAKT_OS STREQUAL "windows")
  takt_install_library(takt takt LIBS ${cxx_runtime} -lsynchronization)
else()
  takt_install_library(takt takt LIBS ${cxx_runtime} -pthread)
endif()

set(placement_needs_hwloc OFF)
if(TARGET takt_placement)
  set(requires "takt = ${PROJECT_VERSION}")
  if(NOT BUILD_SHARED_LIBS)
    set(placement_needs_hwloc ON)
    list(APPEND requires hwloc)
  elseif(APPLE)
    set_target_properties(takt_placement PROPERTIES INSTALL_RPATH @loader_path)
  else()
    set_target_properties(takt_placement PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
  takt_install_library(takt_placement takt-placement REQUIRES ${requires})
  install(FILES cmake/FindHwloc.cmake DESTINATION ${cmake_dir})
endif()

install(DIRECTORY include/takt TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

configure_file(cmake/takt-config.cmake.in takt-config.cmake @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/takt-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/takt-config.cmake ${PROJECT_BINARY_DIR}/takt-config-version.cmake
        DESTINATION ${cmake_dir})

# A project that contains takt makes its own packages.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_VENDOR "The takt authors")
  set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_DEBIAN_PACKAGE_NAME libtakt-dev)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Headers and libraries for C++20.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ${BUILD_SHARED_LIBS})
  if(placement_needs_hwloc)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libhwloc-dev)
  endif()
  include(CPack)
endif()
