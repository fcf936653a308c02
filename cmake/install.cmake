# What `cmake --install` and CPack write, other than the encoders and the models. Every part finds the
# others by relative paths. The Python package takes the component `library`.

target_include_directories(espalier INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(espalier INTERFACE cxx_std_20)
install(TARGETS espalier EXPORT EspalierTargets RUNTIME_DEPENDENCY_SET runtime
        DESTINATION lib COMPONENT library)
install(TARGETS espalier_cli RUNTIME_DEPENDENCY_SET runtime DESTINATION bin COMPONENT program)
install(FILES LICENSE DESTINATION share/espalier COMPONENT library)

include(CMakePackageConfigHelpers)
configure_file(cmake/EspalierConfig.cmake.in EspalierConfig.cmake @ONLY)
write_basic_package_version_file(EspalierConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY include/espalier DESTINATION include COMPONENT development)
install(EXPORT EspalierTargets NAMESPACE Espalier:: DESTINATION lib/cmake/Espalier
        COMPONENT development)
install(FILES ${PROJECT_BINARY_DIR}/EspalierConfig.cmake
              ${PROJECT_BINARY_DIR}/EspalierConfigVersion.cmake
        DESTINATION lib/cmake/Espalier COMPONENT development)

if(ESPALIER_INSTALL_RUNTIME)
  if(POLICY CMP0207)
    cmake_policy(SET CMP0207 NEW)
  endif()
  # In a folder of their own, so that a prefix such as /usr/local gains no second libstdc++.
  set(runtime DESTINATION lib/espalier/runtime COMPONENT runtime)
  install(RUNTIME_DEPENDENCY_SET runtime POST_EXCLUDE_REGEXES "^/(usr/)?lib(64)?/" ${runtime})

  # MKL opens the kernels for the CPU as it runs, so no library names them.
  get_target_property(libtorch torch LOCATION)
  cmake_path(REPLACE_FILENAME libtorch libmkl_ OUTPUT_VARIABLE mkl)
  file(GLOB kernels ${mkl}def.so.* ${mkl}mc3.so.* ${mkl}avx*.so.* ${mkl}vml_*.so.*)
  install(PROGRAMS ${kernels} ${runtime})
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME espalier-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
