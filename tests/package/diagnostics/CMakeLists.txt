# A wrong callable, range or result is refused with one short error, which says what was expected.
add_program(mistakes takt::takt)

function(add_mistake mistake expected)
  add_library(${mistake} OBJECT EXCLUDE_FROM_ALL mistakes.cpp)
  target_link_libraries(${mistake} PRIVATE takt::takt)
  target_compile_definitions(${mistake} PRIVATE ${mistake})
  add_test(NAME ${mistake}
           COMMAND ${CMAKE_COMMAND} -DBUILD=${CMAKE_BINARY_DIR} -DTARGET=${mistake}
                   -DEXPECTED=${expected} -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake)
  set_tests_properties(${mistake} PROPERTIES RESOURCE_LOCK build)
endfunction()

add_mistake(LAUNCH_WITH_A_PARAMETER CallableWithoutArguments)
add_mistake(POST_OF_A_NUMBER CallableWithoutArguments)
add_mistake(LAUNCH_RETURNING_A_TASK DoesNotReturnATask)
add_mistake(LOOP_WITHOUT_AN_INDEX "invocable<.*(size_t|unsigned)")
add_mistake(CHUNK_LOOP_WITH_AN_INDEX "invocable<.*Chunk")
add_mistake(LOOP_OVER_BITS "items share storage")
add_mistake(SORT_OF_BITS "items share storage")
add_mistake(USE_OF_A_POINTER DataNotAPointerViewOrTemporary)
add_mistake(USE_OF_A_VIEW DataNotAPointerViewOrTemporary)
add_mistake(USE_OF_A_TEMPORARY DataNotAPointerViewOrTemporary)
add_mistake(IMMOVABLE_AWAITED "Keep the Task in a variable")
add_mistake(IMMOVABLE_FROM_A_TEMPORARY "Keep the Task in a variable")
