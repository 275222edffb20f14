target_sources(takt PRIVATE
  coroutine.cpp
  guest_await.cpp
  own_task.cpp
  pipe.cpp
  reusable_group.cpp
  task_group.cpp
  unwanted.cpp)
