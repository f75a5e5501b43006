# Chooses CMAKE_CUDA_ARCHITECTURES where the user has not: those of this machine's GPUs, or with no
# GPU, Ampere code with PTX that the driver of any later card compiles for itself.

execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                OUTPUT_VARIABLE simrun_capabilities ERROR_QUIET)
string(REGEX MATCHALL "[0-9]+\\.[0-9]" simrun_capabilities "${simrun_capabilities}")
if(simrun_capabilities)
  list(REMOVE_DUPLICATES simrun_capabilities)
  string(REPLACE "." "" simrun_capabilities "${simrun_capabilities}")
else()
  set(simrun_capabilities 80)
endif()
set(CMAKE_CUDA_ARCHITECTURES "${simrun_capabilities}" CACHE STRING "GPU architectures, such as 80;90")
