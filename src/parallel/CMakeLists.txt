target_sources(takt PRIVATE
  join.cpp
  launched_loop.cpp
  loop.cpp)
