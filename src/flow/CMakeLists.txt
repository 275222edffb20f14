target_sources(takt PRIVATE
  coroutine.cpp
  graph.cpp
  graph_run.cpp
  graph_state.cpp
  pipe.cpp
  standing_crew.cpp
  task_group.cpp)
