target_sources(takt PRIVATE
  context_table.cpp
  migration.cpp
  seeded_schedule.cpp
  thread_registry.cpp)
