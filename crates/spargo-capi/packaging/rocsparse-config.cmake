# spargo's librocsparse, under the names that ROCm's package defines. It needs no HIP package.

get_filename_component(_rocsparse_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET roc::rocsparse)
  add_library(roc::rocsparse SHARED IMPORTED)
  set_target_properties(roc::rocsparse PROPERTIES
    IMPORTED_LOCATION "${_rocsparse_prefix}/lib/librocsparse.so.0"
    IMPORTED_SONAME "librocsparse.so.0"
    INTERFACE_INCLUDE_DIRECTORIES "${_rocsparse_prefix}/include")
endif()

foreach(_rocsparse_name rocsparse ROCSPARSE)
  set(${_rocsparse_name}_INCLUDE_DIR "${_rocsparse_prefix}/include")
  set(${_rocsparse_name}_INCLUDE_DIRS "${_rocsparse_prefix}/include")
  set(${_rocsparse_name}_LIBRARY roc::rocsparse)
  set(${_rocsparse_name}_LIBRARIES roc::rocsparse)
endforeach()

unset(_rocsparse_name)
unset(_rocsparse_prefix)
