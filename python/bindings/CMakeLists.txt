find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS module.cpp tables.cpp)
target_link_libraries(_core PRIVATE askance askance_internals)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION askance)
else()
  # Beside the sources, so that python/ on the path is a working package.
  set(ASKANCE_MODULE_FOLDER ${PROJECT_SOURCE_DIR}/python/askance CACHE PATH "Where _core goes")
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASKANCE_MODULE_FOLDER})
endif()
