add_executable(askance_engine_bench EXCLUDE_FROM_ALL engine.cpp peak.cpp)
target_include_directories(askance_engine_bench PRIVATE .)
target_link_libraries(askance_engine_bench PRIVATE askance askance_internals)

add_executable(askance_features_bench EXCLUDE_FROM_ALL features.cpp)
target_link_libraries(askance_features_bench PRIVATE askance)

add_executable(askance_parallelism_bench EXCLUDE_FROM_ALL parallelism.cpp)
target_link_libraries(askance_parallelism_bench PRIVATE askance askance_internals)

add_custom_target(askance_benchmarks DEPENDS askance_engine_bench askance_features_bench
                                             askance_parallelism_bench)
