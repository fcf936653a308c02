#pragma once

namespace espalier {

/// Every fixed limit on input. Past one, the refusal names it. docs/limits.md has the same table.
struct Limits {
  static constexpr int line_bytes = 4 << 20;
  /// Of a file that is read whole: an ontology, YAML, or JSON that is not JSON Lines.
  static constexpr int document_bytes = 64 << 20;
  /// In JSON, YAML, templates and TOPv2's brackets.
  static constexpr int nesting = 64;
  /// Of a JSON object, and so also the columns of a table.
  static constexpr int json_keys = 4096;
  /// The lines over which one row of a table may run.
  static constexpr int row_lines = 256;

  /// Of one request to the server.
  static constexpr int header_bytes = 32 << 10;
  static constexpr int body_bytes = 4 << 20;
  static constexpr int body_records = 4096;
  static constexpr int body_faults = 65'536;
  /// Of all the server's bodies and answers together. Past these, bodies are refused.
  static constexpr int bytes_before_large_bodies = 64 << 20;
  static constexpr int bytes_before_any_body = 256 << 20;
  /// A further connection takes the place of the one that has been idle for longest.
  static constexpr int connections = 10'000;

  static constexpr int utterance_bytes = 64 << 10;
  static constexpr int tokens = 512;
  static constexpr int intents_per_frame = 64;
  static constexpr int values_per_frame = 2048;
  /// An intent, its child, that one's child, and so on.
  static constexpr int tree_depth = 8;

  /// Domains, intents, slots and lists together.
  static constexpr int ontology_items = 20'000;
  static constexpr int slots_per_intent = 256;
  /// Of an intent that has a slot for a child.
  static constexpr int slots_per_parent = 64;
  static constexpr int template_rules = 10'000;
  /// The words, groups and rules that one sentence of a template goes through.
  static constexpr int template_parts = 4096;

  static constexpr int beam = 64;
  static constexpr int steps = 4096;
  static_assert(steps <= 2 * values_per_frame, "a value takes at least two steps");
};

}  // namespace espalier
