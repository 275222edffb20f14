target_sources(takt PRIVATE
  steal_ring.cpp)
