target_sources(takt PRIVATE
  blocked_wait.cpp
  deadlock.cpp
  needed_work.cpp
  rescue.cpp
  search.cpp
  subgoals.cpp
  subscriptions.cpp
  wait.cpp
  wait_loop.cpp)
