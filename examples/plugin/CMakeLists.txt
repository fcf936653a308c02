cmake_minimum_required(VERSION 3.28)
project(ConvEncoder LANGUAGES CXX)

find_package(Espalier REQUIRED)
espalier_add_encoder(conv conv.cpp NATIVE conv_native.cpp)
