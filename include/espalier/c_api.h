/* Espalier for C, and for any language that can call it. Options go in and records come out as
   JSON, in UTF-8. No function lets an exception out. */

#ifndef ESPALIER_C_API_H
#define ESPALIER_C_API_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming) */

/* A loaded model. Any number of threads may parse with one at once. */
typedef struct espalier_parser espalier_parser;

/* The same numbers as the command line's exit statuses. */
typedef enum espalier_status {
  ESPALIER_OK = 0,
  /* Some texts have an error record in their place. The rest were parsed. */
  ESPALIER_SOME_FAILED = 1,
  /* The call did nothing, and its result is NULL. `espalier_last_error` says why. */
  ESPALIER_ERROR = 2
} espalier_status;

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

/* Loads `model`, which is a file, a bundled model's name, or NULL for the default. `options` is a
   JSON object, or NULL. Give `*parser` to `espalier_close`. */
espalier_status espalier_open(const char* model, const char* options, espalier_parser** parser);

/* Parses `count` texts on the calling thread. `options` is a JSON object for this call alone, or
   NULL. `*records` gets JSON Lines, a record for each text in order. Give it to `espalier_free`. */
espalier_status espalier_parse(const espalier_parser* parser, const char* const* texts,
                               size_t count, const char* options, char** records);

/* The same, with `options[i]` for `texts[i]` alone. Each is a JSON object, or NULL. A text whose
   options are unusable gets an error record. */
espalier_status espalier_parse_each(const espalier_parser* parser, const char* const* texts,
                                    size_t count, const char* const* options, char** records);

/* Why this thread's last call gave ESPALIER_ERROR. The text lasts until its next such call. */
const char* espalier_last_error(void);

/* Both take NULL. */
void espalier_free(char* records);
void espalier_close(espalier_parser* parser);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
