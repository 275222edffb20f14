target_sources(takt PRIVATE
  blocked_wait.cpp
  search.cpp
  wait.cpp)
