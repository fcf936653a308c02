espalier_add_folder(kernels
  SOURCES attention.cpp instruction_sets.cpp lstm.cpp packed_linear.cpp products.cpp rows.cpp
          native/attention_layer.cpp native/layers.cpp native/shapes.cpp native/tensor.cpp
          native/weights.cpp
  DEPENDS io
  LIBRARIES hwy::hwy)
# Highway includes each of these again for every instruction set.
set_source_files_properties(products.cpp rows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The plain loops that check and round every weight at load are worth vectorising.
set_property(SOURCE packed_linear.cpp native/weights.cpp PROPERTY COMPILE_OPTIONS
  $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
