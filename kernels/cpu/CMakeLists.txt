simrun_library(cpu
  SOURCES bits.cpp cpu_device.cpp cpu_searcher.cpp flood.cpp groups.cpp lanes.cpp ledger.cpp meeting.cpp
          path_books.cpp paths.cpp planner.cpp split.cpp threads.cpp tile.cpp wave.cpp
  PUBLIC simrun_kernels
  PRIVATE simrun_routing OpenMP::OpenMP_CXX)
