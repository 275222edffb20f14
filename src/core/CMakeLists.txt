target_sources(takt PRIVATE
  activation.cpp
  entry_scope.cpp
  frame_history.cpp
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
  worker_priority.cpp
  workers.cpp)
