target_sources(takt PRIVATE
  complete.cpp
  events.cpp
  group.cpp
  link.cpp
  submit.cpp)
