if(NOT ASKANCE_TESTS OR NOT ASKANCE_SANITIZERS MATCHES "fuzzer-no-link")
  message(FATAL_ERROR "Configure the fuzzer with: cmake --preset fuzz")
endif()

add_executable(askance_fuzz load_model.cpp mutation.cpp)
target_link_libraries(askance_fuzz PRIVATE askance_fixtures)
target_link_options(askance_fuzz PRIVATE -fsanitize=fuzzer)
# Only the engine's coverage should guide the search.
set_source_files_properties(mutation.cpp PROPERTIES COMPILE_OPTIONS "-O1;-fno-sanitize=all")

add_executable(askance_seeds write_seeds.cpp)
target_link_libraries(askance_seeds PRIVATE askance_fixtures)
