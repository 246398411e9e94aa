# cmake -S . -B build -DCMAKE_PREFIX_PATH=~/.local && cmake --build build

cmake_minimum_required(VERSION 3.17)
project(product C)

find_package(rocsparse 2.0 REQUIRED)
add_executable(product product.c)
target_link_libraries(product PRIVATE roc::rocsparse)

option(CUDA "Keep the arrays on an NVIDIA card" OFF)
if(CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_compile_definitions(product PRIVATE CUDA)
  target_link_libraries(product PRIVATE CUDA::cudart)
endif()
