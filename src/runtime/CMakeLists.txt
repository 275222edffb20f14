target_sources(takt PRIVATE
  complete.cpp
  context.cpp
  contexts.cpp
  crew.cpp
  errors.cpp
  events.cpp
  execute.cpp
  frames.cpp
  host.cpp
  host_thread.cpp
  hosts.cpp
  link.cpp
  named_thread.cpp
  own_thread.cpp
  pass.cpp
  pieces.cpp
  port.cpp
  post.cpp
  presence.cpp
  probe.cpp
  pump.cpp
  related.cpp
  roster.cpp
  runtime.cpp
  scheduler.cpp
  shutdown.cpp
  spin.cpp
  stall.cpp
  submit.cpp
  task.cpp
  this_task.cpp
  timers.cpp
  turns.cpp
  wait.cpp
  watchers.cpp
  worker.cpp
  workers.cpp)

# It says why it needs exceptions.
target_sources(takt PRIVATE make_error.cpp)
set_source_files_properties(make_error.cpp TARGET_DIRECTORY takt PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-fexceptions>)
