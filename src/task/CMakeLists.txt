target_sources(takt PRIVATE
  node.cpp)
