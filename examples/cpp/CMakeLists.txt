# After `cmake --install BUILD --prefix PREFIX`, configure this with -DCMAKE_PREFIX_PATH=PREFIX.
cmake_minimum_required(VERSION 3.25)
project(askance_examples LANGUAGES CXX)

find_package(askance 0.1 REQUIRED)

foreach(example fit score)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE askance::askance)
endforeach()
