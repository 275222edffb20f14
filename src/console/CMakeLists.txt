set(sources arguments.cpp console.cpp core_commands.cpp syntax.cpp table.cpp text.cpp)
target_sources(takt PRIVATE ${sources})
# Apart from the rest, so that a program without a console does not link it, or file streams.
set_source_files_properties(${sources} TARGET_DIRECTORY takt PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
