find_package(prometheus-cpp CONFIG REQUIRED)
# Only the header: its CMake target would bring TLS and compression, which are a proxy's job.
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)

file(READ page.html page)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
configure_file(page.h.in include/server/page.h @ONLY)

add_library(espalier_server OBJECT)
espalier_add_sources(espalier_server batcher.cpp metrics.cpp ontology_json.cpp server.cpp service.cpp)
target_include_directories(espalier_server
  PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_include_directories(espalier_server SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
target_compile_definitions(espalier_server PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=1024)
target_link_libraries(espalier_server PUBLIC
  nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog Threads::Threads)
