cmake_minimum_required(VERSION 3.25)
project(porting LANGUAGES CXX)

find_package(simrun 0.1 REQUIRED)

foreach(program first stage0 stage1 stage2 stage3)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE simrun::simrun)
endforeach()

simrun_add_model(tolls tolls.cpp)
configure_file(tolls.yaml . COPYONLY)
