target_sources(takt PRIVATE
  call.cpp
  console.cpp
  event.cpp
  frame.cpp
  graph.cpp
  last_error.cpp
  loop.cpp
  named_thread.cpp
  scheduler.cpp
  task.cpp
  text.cpp
  this_task.cpp)
