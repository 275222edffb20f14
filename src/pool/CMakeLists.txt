target_sources(takt PRIVATE
  blocking_pool.cpp
  worker.cpp
  worker_pool.cpp)
