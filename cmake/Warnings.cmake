# Turns on strict warnings for one of takt's own targets. They never reach a user's target.
function(takt_strict_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /permissive-)
  else()
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
      -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough)
    # libstdc++ 12's std::stable_sort calls a function that it has deprecated, and clang reports
    # that from inside the header. g++ still reports every other deprecated call.
    target_compile_options(${target} PRIVATE
      $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  endif()
  set_target_properties(${target} PROPERTIES
    COMPILE_WARNING_AS_ERROR ${TAKT_WERROR} CXX_EXTENSIONS OFF)
endfunction()
