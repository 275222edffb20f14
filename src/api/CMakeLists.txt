target_sources(takt PRIVATE
  named_thread.cpp
  scheduler.cpp
  shutdown.cpp
  started_thread.cpp
  task.cpp
  this_task.cpp)
