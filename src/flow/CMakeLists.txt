target_sources(takt PRIVATE
  coroutine.cpp
  own_task.cpp
  pipe.cpp
  reusable_group.cpp
  task_group.cpp)
