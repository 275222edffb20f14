target_sources(takt PRIVATE
  drain.cpp
  named_queue.cpp
  named_state.cpp
  named_threads.cpp
  pump.cpp)
