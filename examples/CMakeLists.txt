add_subdirectory(audio)
add_subdirectory(crowd)
add_subdirectory(short)
