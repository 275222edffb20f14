add_subdirectory(crowd)
add_subdirectory(short)
