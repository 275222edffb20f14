target_sources(takt PRIVATE
  context_table.cpp
  seeded_schedule.cpp
  thread_registry.cpp)
