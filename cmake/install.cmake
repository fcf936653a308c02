# What `cmake --install` and CPack write, other than the encoders and the models. Every part finds the
# others by relative paths. The Python package takes the components `library` and `program`, and
# `./dev install --runtime` the component `parsing`.

target_include_directories(espalier INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(espalier INTERFACE cxx_std_20)
install(TARGETS espalier EXPORT EspalierTargets RUNTIME_DEPENDENCY_SET runtime
        DESTINATION lib COMPONENT library)
install(TARGETS espalier DESTINATION lib COMPONENT parsing EXCLUDE_FROM_ALL)
espalier_install(program TARGETS espalier_cli RUNTIME_DEPENDENCY_SET runtime DESTINATION bin)
espalier_install(library FILES LICENSE DESTINATION share/espalier)
if(ESPALIER_WITH_TORCH)
  install(TARGETS espalier_torch RUNTIME_DEPENDENCY_SET torch_runtime
          DESTINATION lib COMPONENT library)
endif()

include(CMakePackageConfigHelpers)
configure_file(cmake/EspalierConfig.cmake.in EspalierConfig.cmake @ONLY)
write_basic_package_version_file(EspalierConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
espalier_install(development DIRECTORY include/espalier DESTINATION include)
espalier_install(development EXPORT EspalierTargets NAMESPACE Espalier::
                 DESTINATION lib/cmake/Espalier)
espalier_install(development FILES ${PROJECT_BINARY_DIR}/EspalierConfig.cmake
                 ${PROJECT_BINARY_DIR}/EspalierConfigVersion.cmake DESTINATION lib/cmake/Espalier)

# In a folder of their own, so that a prefix such as /usr/local gains no second libstdc++.
set(folder lib/espalier/runtime)
set(not_copied PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|dl|m|pthread|rt))[.]so"
               POST_EXCLUDE_REGEXES "^/(usr/)?lib(64)?/" "/libespalier[.]so$")
if(ESPALIER_INSTALL_RUNTIME)
  espalier_install(runtime RUNTIME_DEPENDENCY_SET runtime ${not_copied} DESTINATION ${folder})
  # `cmake --install --strip` passes over the libraries that it did not build.
  install(CODE "
    if(CMAKE_INSTALL_DO_STRIP)
      file(GLOB copies \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/*\")
      execute_process(COMMAND \"${CMAKE_STRIP}\" --strip-unneeded \${copies}
                      COMMAND_ERROR_IS_FATAL ANY)
    endif()"
    COMPONENT parsing EXCLUDE_FROM_ALL)
endif()
if(ESPALIER_INSTALL_RUNTIME AND ESPALIER_WITH_TORCH)
  install(RUNTIME_DEPENDENCY_SET torch_runtime ${not_copied} DESTINATION ${folder} COMPONENT runtime)

  # MKL opens the kernels for the CPU as it runs, so no library names them.
  get_target_property(libtorch torch LOCATION)
  cmake_path(REPLACE_FILENAME libtorch libmkl_ OUTPUT_VARIABLE mkl)
  file(GLOB kernels ${mkl}def.so.* ${mkl}mc3.so.* ${mkl}avx*.so.* ${mkl}vml_*.so.*)
  install(PROGRAMS ${kernels} DESTINATION ${folder} COMPONENT runtime)
endif()

# Licences: of the libraries whose headers are compiled into ours, and of those that were copied.
set(licenses share/espalier/licenses)
set(headers "include/boost/version.hpp include/CLI/CLI.hpp include/fmt/format.h include/hwy/highway.h
             include/indicators/progress_bar.hpp include/nlohmann/json.hpp include/spdlog/spdlog.h")
list(JOIN CMAKE_PREFIX_PATH "]] [[" environments)
set(prefix "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}")
set(copy_licenses "
  include([[${PROJECT_SOURCE_DIR}/cmake/copy_licenses.cmake]])
  espalier_copy_licenses(ENVIRONMENTS [[${environments}]] DESTINATION \"${prefix}/${licenses}\" FILES")
espalier_install(library CODE "${copy_licenses} ${headers})")
if(ESPALIER_WITH_TORCH)
  install(CODE "${copy_licenses} lib/libtorch.so)" COMPONENT library)
endif()
if(ESPALIER_INSTALL_RUNTIME)
  espalier_install(runtime CODE "
    file(GLOB copies RELATIVE \"${prefix}/${folder}\" \"${prefix}/${folder}/*\")
    list(TRANSFORM copies PREPEND lib/)
    ${copy_licenses} \${copies})")
  foreach(other IN LISTS ESPALIER_OTHER_LICENSES)
    cmake_path(GET other FILENAME package)
    espalier_install(runtime FILES ${other}/copyright DESTINATION ${licenses}/${package})
  endforeach()
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME espalier-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
