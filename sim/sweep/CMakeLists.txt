find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

simrun_library(sweep
  SOURCES conversation.cpp crew.cpp dispatcher.cpp errands.cpp hardware.cpp header.cpp input_cache.cpp layout.cpp
          merge_sweep.cpp plan.cpp range.cpp run_sweep.cpp stored_sweep.cpp survey.cpp sweep_folder.cpp sweep_job.cpp
          tables.cpp
  PUBLIC simrun_engine simrun_mpi
  PRIVATE fmt::fmt Threads::Threads)
