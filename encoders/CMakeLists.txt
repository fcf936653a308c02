# BiRGAT's encoder, of which the taggers use all or part.
add_library(birgat_shared OBJECT)
espalier_add_sources(birgat_shared
  birgat/match_features.cpp birgat/relations.cpp birgat/token_features.cpp)
target_include_directories(birgat_shared PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(birgat_shared PUBLIC ${XXHASH_LIBRARY})

add_library(birgat_native OBJECT)
espalier_add_sources(birgat_native
  birgat/native/encoder.cpp birgat/native/ontology_encoding.cpp birgat/native/token_embedding.cpp)
target_link_libraries(birgat_native PUBLIC birgat_shared)

if(ESPALIER_WITH_TORCH)
  add_library(birgat_torch OBJECT)
  espalier_use_torch(birgat_torch
    birgat/torch/encoder.cpp birgat/torch/layer.cpp birgat/torch/ontology_encoding.cpp
    birgat/torch/relations.cpp birgat/torch/token_embedding.cpp)
  target_link_libraries(birgat_torch PUBLIC birgat_shared)
endif()

# Both libraries of a bundled encoder. The files in SHARED go into each.
function(espalier_add_bundled_encoder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SHARED;NATIVE;TORCH")
  set(search_path $ORIGIN/../.. $ORIGIN/../runtime)

  espalier_add_native_encoder(${name} ${arg_SHARED} ${arg_NATIVE})
  target_link_libraries(${name}.native PRIVATE birgat_shared birgat_native)
  set_property(TARGET ${name}.native PROPERTY INSTALL_RPATH ${search_path})
  espalier_install(library TARGETS ${name}.native DESTINATION lib/espalier/plugins)
  add_dependencies(native_encoders ${name}.native)

  if(ESPALIER_WITH_TORCH)
    espalier_add_encoder(${name} ${arg_SHARED} ${arg_TORCH})
    target_link_libraries(${name} PRIVATE birgat_shared birgat_torch)
    set_property(TARGET ${name} PROPERTY INSTALL_RPATH ${search_path})
    install(TARGETS ${name} DESTINATION lib/espalier/plugins COMPONENT library)
    add_dependencies(encoders ${name})
  endif()
endfunction()

espalier_add_bundled_encoder(birgat
  NATIVE birgat/native/plugin.cpp
  TORCH birgat/torch/plugin.cpp)
espalier_add_bundled_encoder(relanet
  SHARED relanet/label_graph.cpp relanet/labels.cpp
  NATIVE relanet/native/blocks.cpp relanet/native/relanet.cpp
  TORCH relanet/torch/blocks.cpp relanet/torch/relanet.cpp)
espalier_add_bundled_encoder(slclf
  SHARED slclf/labels.cpp
  NATIVE slclf/native/slclf.cpp
  TORCH slclf/torch/slclf.cpp)
