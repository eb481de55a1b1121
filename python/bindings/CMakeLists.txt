find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB bindings CONFIGURE_DEPENDS *.cpp)
# STABLE_ABI takes effect only in a wheel for Python 3.12 or later.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${bindings})
target_link_libraries(_core PRIVATE askance askance_internals)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION askance)
else()
  # Beside the sources, so that python/ on the path is a working package.
  set(ASKANCE_MODULE_FOLDER ${PROJECT_SOURCE_DIR}/python/askance CACHE PATH "Where _core goes")
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASKANCE_MODULE_FOLDER})
endif()

# The type stub comes from importing the module, which a sanitizer's or another machine's refuses.
if(NOT ASKANCE_SANITIZERS AND NOT CMAKE_CROSSCOMPILING)
  set(stub ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi)
  if(SKBUILD)
    install(FILES ${stub} DESTINATION askance)
  else()
    set(stub ${ASKANCE_MODULE_FOLDER}/_core.pyi)
  endif()
  nanobind_add_stub(_core_stub MODULE _core OUTPUT ${stub} PYTHON_PATH $<TARGET_FILE_DIR:_core>
                    DEPENDS _core)
endif()
