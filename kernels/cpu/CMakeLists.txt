simrun_library(cpu
  SOURCES cpu_device.cpp cpu_searcher.cpp groups.cpp ledger.cpp path_books.cpp queue_paths.cpp queue_split.cpp
          threads.cpp wave.cpp
  PUBLIC simrun_kernels
  PRIVATE OpenMP::OpenMP_CXX)
