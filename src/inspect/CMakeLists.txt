target_sources(takt PRIVATE stats.cpp thread_name.cpp wait_graph.cpp wait_report.cpp)
