target_sources(takt PRIVATE
  activation.cpp
  entry_scope.cpp
  frames.cpp
  probe.cpp
  runtime.cpp
  settings.cpp
  sleep.cpp
  spin.cpp
  stack.cpp
  trace_control.cpp
  workers.cpp)
