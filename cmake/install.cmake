# What `cmake --install` writes, other than the encoders and the models. It finds its dependencies
# where the build did, so it serves this machine only.

target_include_directories(espalier INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(espalier INTERFACE cxx_std_20)
install(TARGETS espalier EXPORT EspalierTargets DESTINATION lib)
install(TARGETS espalier_cli DESTINATION bin)
install(DIRECTORY include/espalier DESTINATION include)

configure_file(cmake/EspalierConfig.cmake.in EspalierConfig.cmake @ONLY)
install(EXPORT EspalierTargets NAMESPACE Espalier:: DESTINATION lib/cmake/Espalier)
install(FILES ${PROJECT_BINARY_DIR}/EspalierConfig.cmake DESTINATION lib/cmake/Espalier)
