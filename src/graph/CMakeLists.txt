target_sources(takt PRIVATE
  access_map.cpp
  blueprint.cpp
  costs.cpp
  dot.cpp
  gathering.cpp
  graph.cpp
  layout.cpp
  links.cpp
  loop_caller.cpp
  pass.cpp
  ranges.cpp
  run.cpp)
