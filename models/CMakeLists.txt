# Each is NAME.cpp. They are listed here because a linker drops self-registering files from an archive.
set(built_in_models static brokerage cascade attack packets assignment)

foreach(model IN LISTS built_in_models)
  list(APPEND model_sources ${model}.cpp)
  set_source_files_properties(${model}.cpp PROPERTIES COMPILE_DEFINITIONS SIMRUN_MODEL_ENTRY=simrun_model_${model})
  string(APPEND entry_declarations "const simrun::ModelType* simrun_model_${model}();\n")
  string(APPEND entry_calls "simrun_model_${model}(), ")
endforeach()
configure_file(built_in.cpp.in built_in.cpp @ONLY)

simrun_library(models SOURCES ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp PORTABLE ${model_sources} PUBLIC simrun_model)
