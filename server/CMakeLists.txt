find_package(prometheus-cpp CONFIG REQUIRED)

file(READ page.html page)
file(READ openapi.json openapi)
string(REPLACE "$VERSION" ${PROJECT_VERSION} openapi "${openapi}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html openapi.json)
configure_file(files.h.in include/server/files.h @ONLY)

add_library(espalier_server OBJECT)
espalier_add_sources(espalier_server
  batcher.cpp connection.cpp http.cpp listener.cpp metrics.cpp ontology_json.cpp request_parser.cpp
  routes.cpp server.cpp service.cpp)
target_compile_definitions(espalier_server PRIVATE BOOST_ASIO_NO_DEPRECATED)
target_include_directories(espalier_server
  PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(espalier_server PUBLIC
  nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog Threads::Threads)
