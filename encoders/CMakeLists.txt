espalier_add_encoder(birgat
  birgat/birgat.cpp birgat/layer.cpp birgat/ontology_encoding.cpp birgat/relations.cpp
  birgat/token_embedding.cpp)
target_link_libraries(birgat PRIVATE ${XXHASH_LIBRARY})

add_dependencies(program birgat)
