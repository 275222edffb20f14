target_sources(takt PRIVATE
  arena.cpp
  heap.cpp
  slab_stock.cpp)
