# For a build with -fsanitize=thread, which has to cover takt too.
add_program(every_edge takt::takt)

add_executable(planted_race planted_race.cpp)
target_link_libraries(planted_race PRIVATE takt::takt)
add_test(NAME planted_race COMMAND planted_race)
set_tests_properties(planted_race PROPERTIES PASS_REGULAR_EXPRESSION "data race.*unguarded")
