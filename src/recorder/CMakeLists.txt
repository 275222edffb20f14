target_sources(takt PRIVATE
  critical_path.cpp
  history.cpp
  late_frames.cpp
  output.cpp
  recorder.cpp
  recording.cpp
  svg.cpp
  timeline.cpp
  trace.cpp)
