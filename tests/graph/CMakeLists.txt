# The promises of docs/systems.md.
takt_add_test(systems_test INTERNAL LIBRARIES takt_contract_support SOURCES
  carrying_test.cpp
  learning_test.cpp
  random_systems_test.cpp
  ranges_test.cpp
  uses_test.cpp)
if(TAKT_PROBES)
  target_sources(systems_test PRIVATE watching_test.cpp)
endif()

takt_add_seeded_run(systems_test)
takt_add_many_cpus_run(systems_test)
