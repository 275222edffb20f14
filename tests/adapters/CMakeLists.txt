include(${PROJECT_SOURCE_DIR}/examples/jolt_scene/JoltScene.cmake)
if(TARGET takt_jolt_scene)
  takt_add_test(jolt_test SOURCES jolt_test.cpp LIBRARIES takt_test_support takt_jolt_scene NO_PCH)
endif()
