target_sources(takt PRIVATE
  errors.cpp
  log.cpp
  utf8.cpp)

# It says why it needs exceptions.
target_sources(takt PRIVATE make_error.cpp)
set_source_files_properties(make_error.cpp TARGET_DIRECTORY takt PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-fexceptions>)
