target_sources(takt PRIVATE
  bodies.cpp
  bridge.cpp
  complete.cpp
  events.cpp
  group.cpp
  handle.cpp
  job_index.cpp
  link.cpp
  needs.cpp
  priority.cpp
  promises.cpp
  stale_entries.cpp
  submit.cpp)
