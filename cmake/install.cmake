include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/askance)
install(TARGETS askance EXPORT askance)
install(DIRECTORY include/askance TYPE INCLUDE)
install(EXPORT askance NAMESPACE askance:: FILE askance-targets.cmake DESTINATION ${destination})
write_basic_package_version_file(askance-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/askance-config.cmake ${PROJECT_BINARY_DIR}/askance-config-version.cmake
        DESTINATION ${destination})
