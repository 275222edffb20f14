target_sources(takt PRIVATE
  coroutine.cpp
  graph.cpp
  graph_run.cpp
  graph_state.cpp
  own_task.cpp
  pipe.cpp
  reusable_group.cpp
  task_group.cpp)
