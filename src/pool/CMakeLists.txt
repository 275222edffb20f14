target_sources(takt PRIVATE
  pool.cpp)
