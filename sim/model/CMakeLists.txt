# Headers only, and nothing to link: a model reaches the program through virtual calls alone.
add_library(simrun_model INTERFACE)
add_library(simrun::model ALIAS simrun_model)
set_target_properties(simrun_model PROPERTIES EXPORT_NAME model)
target_compile_features(simrun_model INTERFACE cxx_std_20)
target_include_directories(simrun_model INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
