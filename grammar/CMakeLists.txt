espalier_add_folder(grammar UNIT data
  SOURCES brackets.cpp compiled_lists.cpp enforceable.cpp entry_index.cpp grammar.cpp inventory.cpp
          likeness.cpp loose_keys.cpp phones.cpp request_lists.cpp similar_entries.cpp validator.cpp
          value_checker.cpp value_rules.cpp walk.cpp
          export/exported_values.cpp export/gbnf.cpp export/json_schema.cpp export/schemas.cpp
          export/tool_names.cpp export/tools.cpp
  DEPENDS values
  LIBRARIES ICU::i18n ICU::uc re2::re2 ${XXHASH_LIBRARY})
