simrun_test(api SOURCES api_test.cpp LIBRARIES simrun_api simrun_reference)

# The end-to-end tests build the tutorials as their readers would. This target shows them to clang-tidy.
file(GLOB_RECURSE tutorial_sources ${PROJECT_SOURCE_DIR}/docs/tutorials/*.cpp)
add_library(tutorials OBJECT EXCLUDE_FROM_ALL ${tutorial_sources})
target_link_libraries(tutorials PRIVATE simrun_model)
set_target_properties(tutorials PROPERTIES UNITY_BUILD OFF)
