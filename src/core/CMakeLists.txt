target_sources(takt PRIVATE
  entry_scope.cpp
  frames.cpp
  probe.cpp
  runtime.cpp
  spin.cpp
  trace_control.cpp)
