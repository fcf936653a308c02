#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats.h"
#include "corpus/formats/agent.h"
#include "records/record_json.h"

// The formats' readers, and the tests by which a file's start gives its format away. Each is in the
// file that is named for its format.
namespace espalier {

// Research corpora and tables.

/// Flattens each row of TOPv2: a nested intent becomes a sibling, and a slot's value is all the
/// words under it. A row in which a slot has no words is left out, with a warning.
void read_topv2(LineReader& lines, const ReaderContext& context);

/// The same for TOP's first version, whose rows have an utterance, its tokens and a parse.
void read_top(LineReader& lines, const ReaderContext& context);

/// Whether `head`, the start of a file, has TOPv2's header or a parse after a tab.
bool has_top_parses(std::string_view head);

/// Whether most of those rows have their utterance where TOPv2 has a domain.
bool looks_like_first_top(std::string_view head);

/// One row of MAC-SLU, where the intent is a slot called `intent`. A unit without that slot gets
/// the intent `none`. Throws InputError if the row is malformed.
Record read_mac_slu(const Json& row);

/// One row of MASSIVE, whose scenario is the domain. Throws InputError if the row is malformed.
Record read_massive(const Json& row);

/// MIVS's rows are records whose slots may have `"pos": [first, last]`. This gives `record`, which
/// was read from `row`, offsets for those. Where one does not hold its value, the nearest place
/// that does is taken, if there is any. Returns the values of which that was so.
std::vector<std::string> take_positions(const Json& row, Record& record);

/// Whether `head` begins an object whose first key is a split, with pairs under it.
bool looks_like_clinc(std::string_view head);

/// Reads CLINC150's JSON, in which each split is an array of [text, intent]. The intent `oos` is
/// the empty frame. Throws Error if the file is not JSON.
void read_clinc(LineReader& lines, const ReaderContext& context);

/// Whether the file that begins with `head` has comment lines or numbered words, as xSID's do.
bool looks_like_conll(std::string_view head);

/// Reads rows with a word on each line, and its tag in the last column. The intent is in a comment
/// such as `# intent = weather/find`, or else in the column before the tag. The input is the
/// comment `# text`, if the words spell that.
void read_conll(LineReader& lines, const ReaderContext& context);

/// Whether `line` is a header with both columns under their usual names.
bool is_intent_header(std::string_view line);

/// Reads CSV or TSV with a text and an intent in each row, as BANKING77 has them. Throws Error if a
/// column is missing.
void read_intent_table(LineReader& lines, const ReaderContext& context);

// Rasa. Its Markdown and JSON are from before version 3.

/// Reads any of a Rasa project's YAML files. One that is not YAML gets a warning, if it has no
/// examples and is `one_of_several`. Otherwise that throws Error.
void read_rasa_yaml(LineReader& lines, const ReaderContext& context);

/// Whether `head`, the start of a file, has a heading such as `## intent:greet`.
bool looks_like_rasa_markdown(std::string_view head);

void read_rasa_markdown(LineReader& lines, const ReaderContext& context);

/// Throws Error if it is not JSON with `rasa_nlu_data`.
void read_rasa_json(LineReader& lines, const ReaderContext& context);

// The exports of other assistants.

/// Reads a data set of Snips NLU's, with its entities. Values are left as they were said. Throws
/// Error if the file is not JSON, or has no intents.
void read_snips(LineReader& lines, const ReaderContext& context);

/// Declares the entity `name` by the settings that both of Snips' formats have. Returns it, and
/// whether its synonyms count. Throws InputError.
std::pair<Entity&, bool> declare_snips_entity(const std::string& name, const Json& settings,
                                              const std::string& place, Agent& agent,
                                              Corpus& corpus);

/// Whether `head`, the start of a file, has a document for an intent or an entity.
bool looks_like_snips_yaml(std::string_view head);

/// Reads Snips NLU's YAML. Throws Error if it is not YAML.
void read_snips_yaml(LineReader& lines, const ReaderContext& context);

/// Whether `folder` is an unpacked export of a Dialogflow agent.
bool is_dialogflow_agent(const std::filesystem::path& folder);

/// Reads an agent of Dialogflow ES or CX, in its default language. Throws Error if one of its files
/// is not JSON.
void read_dialogflow(const std::filesystem::path& folder, Agent& agent, Corpus& corpus);

/// Reads the JSON export of a LUIS app, or a file of utterances for its batch tests.
/// Throws Error if it is not JSON.
void read_luis(LineReader& lines, const ReaderContext& context);

/// Reads the interaction model of an Alexa skill. Its samples become templates, and the file's
/// name, such as en-US.json, gives the language. Throws Error if it is not such a model.
void read_alexa(LineReader& lines, const ReaderContext& context);

}  // namespace espalier
