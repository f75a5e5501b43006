simrun_library(cpu SOURCES cpu_device.cpp PUBLIC simrun_kernels PRIVATE OpenMP::OpenMP_CXX)
