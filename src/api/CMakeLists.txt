target_sources(takt PRIVATE
  frame.cpp
  named_thread.cpp
  per_thread_table.cpp
  scheduler.cpp
  scheduler_impl.cpp
  shutdown.cpp
  started_thread.cpp
  task.cpp
  this_task.cpp)
