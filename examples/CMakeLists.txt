add_subdirectory(crowd)
