target_sources(takt PRIVATE
  worker.cpp
  worker_pool.cpp)
