target_sources(takt PRIVATE
  execute.cpp
  group_jobs.cpp
  managed_thread.cpp
  posted_job.cpp
  timers.cpp
  trimmer.cpp)
