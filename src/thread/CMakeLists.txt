target_sources(takt PRIVATE
  context.cpp
  context_table.cpp
  seeded_schedule.cpp
  thread_registry.cpp)
