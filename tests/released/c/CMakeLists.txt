cmake_minimum_required(VERSION 3.22)
project(Parse LANGUAGES C)

find_package(Espalier 0.1 REQUIRED)
add_executable(parse parse.c)
target_link_libraries(parse PRIVATE Espalier::espalier)
