# BiRGAT's encoder, of which the taggers use all or part.
add_library(birgat_parts OBJECT)
espalier_use_torch(birgat_parts
  birgat/encoder.cpp birgat/layer.cpp birgat/ontology_encoding.cpp birgat/relations.cpp
  birgat/token_embedding.cpp)
target_include_directories(birgat_parts PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(birgat_parts PUBLIC ${XXHASH_LIBRARY})

espalier_add_encoder(birgat birgat/birgat.cpp)
espalier_add_encoder(relanet relanet/blocks.cpp relanet/label_graph.cpp relanet/relanet.cpp)
espalier_add_encoder(slclf slclf/slclf.cpp)
foreach(encoder birgat relanet slclf)
  target_link_libraries(${encoder} PRIVATE birgat_parts)
  add_dependencies(encoders ${encoder})
  set_property(TARGET ${encoder} PROPERTY INSTALL_RPATH $ORIGIN/../.. $ORIGIN/../runtime)
  install(TARGETS ${encoder} DESTINATION lib/espalier/plugins COMPONENT library)
endforeach()
