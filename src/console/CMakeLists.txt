target_sources(takt PRIVATE
  arguments.cpp
  console.cpp
  core_commands.cpp
  inspect_commands.cpp
  syntax.cpp
  table.cpp
  text.cpp)
