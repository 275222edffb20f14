target_sources(takt PRIVATE
  dead_edges.cpp
  node.cpp
  readers.cpp)
