# Headers only, and nothing to link: a model reaches the program through virtual calls alone.
add_library(simrun_model INTERFACE)
target_include_directories(simrun_model INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
