target_sources(takt PRIVATE
  task_group.cpp)
