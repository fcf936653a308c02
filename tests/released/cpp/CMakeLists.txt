cmake_minimum_required(VERSION 3.22)
project(Contacts LANGUAGES CXX)

find_package(Espalier 0.1 REQUIRED)
add_executable(contacts contacts.cpp)
target_link_libraries(contacts PRIVATE Espalier::espalier)
