# Passes if each public header under HEADERS hides the macros first and puts them back last. Then any
# of them may be the first that a user includes, which one compilation cannot show.
file(GLOB headers ${HEADERS}/*.hpp ${HEADERS}/adapters/*.hpp)
if(NOT headers)
  message(FATAL_ERROR "There are no headers in '${HEADERS}'")
endif()

foreach(header IN LISTS headers)
  file(STRINGS ${header} includes REGEX "^#include")
  file(READ ${header} text)
  if(NOT includes MATCHES "^#include \"takt/detail/push_macros.hpp\""
     OR NOT text MATCHES "#include \"takt/detail/pop_macros.hpp\"[\r\n]*$")
    message(SEND_ERROR "${header} must include takt/detail/push_macros.hpp first, and end by "
                       "including takt/detail/pop_macros.hpp")
  endif()
endforeach()
