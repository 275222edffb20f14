target_sources(takt PRIVATE
  chunk_reserve.cpp
  drain.cpp
  named_route.cpp
  named_state.cpp
  named_threads.cpp
  pump.cpp
  refusal.cpp)
