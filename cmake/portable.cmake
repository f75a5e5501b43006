# How code that runs on both back ends is compiled. It is installed too, so that users' models are compiled alike.

# A fused multiply-add rounds once where the other back end rounds twice, so neither may contract.
set(SIMRUN_CXX_ARITHMETIC -ffp-contract=off)
set(SIMRUN_CUDA_ARITHMETIC --fmad=false -Xcompiler=-ffp-contract=off --extended-lambda --expt-relaxed-constexpr
                           --Werror=cross-execution-space-call)
set(simrun_cmake_folder ${CMAKE_CURRENT_LIST_DIR})

# Sets `found` to whether there is an nvcc. A macro, since a function may not enable a language.
macro(simrun_enable_cuda found)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    find_program(SIMRUN_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
    if(SIMRUN_NVCC)
      set(CMAKE_CUDA_COMPILER ${SIMRUN_NVCC})
    endif()
  endif()
  set(${found} OFF)
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      include(${simrun_cmake_folder}/default_architectures.cmake)
    endif()
    enable_language(CUDA)
    if(CMAKE_VERSION VERSION_LESS 3.25.2) # which is the first to know nvcc's flag
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    set(${found} ON)
  endif()
endmacro()
