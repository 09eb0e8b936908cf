/* The words on a node, for its card, its tooltip and an exported picture alike. */

#pragma once

#include "canvas/mr-scene.h"

/* Each is one line, and may be empty. Data has only a name and a state. */
typedef struct {
  char *name;
  char *state;
  char *figures; /* duration and attempt */
  char *timing;  /* what starts it, and when */
  char *note;    /* its error, else its condition, else its body */
  gboolean note_is_error;
} MrCaption;

/* Safe on any thread. @now is on the project's clock. */
MrCaption mr_caption_of (const MrScene *scene, const MrNode *node, gint64 now);
void mr_caption_clear (MrCaption *caption);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrCaption, mr_caption_clear)

char *mr_caption_get_state (const MrNode *node, gint64 now);
char *mr_caption_get_tooltip (const MrNode *node);

/* What follows the lines that open a block and its transaction, which would fill a card's line. */
const char *mr_caption_skip_opening (const char *body);

/* A name, short enough for a sentence or a menu. */
char *mr_caption_shorten_name (const char *name);
