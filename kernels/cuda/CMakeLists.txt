simrun_library(cuda SOURCES absent.cpp PUBLIC simrun_kernels)
