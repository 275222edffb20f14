target_sources(takt PRIVATE
  activation.cpp
  entry_scope.cpp
  frames.cpp
  late_work.cpp
  neighbours.cpp
  probe.cpp
  runtime.cpp
  settings.cpp
  shutdown_stage.cpp
  sleep.cpp
  spin.cpp
  stack.cpp
  trace_control.cpp
  workers.cpp)
