/* Random regular expressions on random texts, against their definition. */

#include "function/mr-regex.h"
#include "mr-test-values.h"

#define N_TRIALS 6000
#define LONGEST_TEXT 24

/* Backtracking through these takes so long that a search changes to its thorough form. */
#define TRAP "z*[yz]*z*[yz]*z*[yz]*[xy]|"
#define BAIT "zzzzzzzzzzzzzzzzzzzz"

/* Only a long text is watched from the start. No set takes these. */
#define N_PADDING_LINES 1000

/* A bit for each place in a text. */
typedef guint64 Places;

typedef struct Node Node;
struct Node {
  enum {
    SET,
    ANCHOR,
    SEQUENCE,
    CHOICE,
    REPEAT
  } kind;
  const char *written;
  const char *members;
  int least, most;
  Node *left, *right;
};

static const Node leaves[] = {
  { SET, "a", "a" },       { SET, "a", "a" },         { SET, "b", "b" },    { SET, "\\x62", "b" },
  { SET, "[ab]", "ab" },   { SET, "[^a\\n]", "b-z" }, { SET, ".", "ab-z" }, { SET, "\\w", "abz" },
  { SET, "\\Q-\\E", "-" }, { ANCHOR, "^" },           { ANCHOR, "$" },      { ANCHOR, "\\b" },
};

static const Node repeats[] = {
  { REPEAT, "*", NULL, 0, 64 },    { REPEAT, "+", NULL, 1, 64 },  { REPEAT, "?", NULL, 0, 1 },
  { REPEAT, "{2,}", NULL, 2, 64 }, { REPEAT, "{3}", NULL, 3, 3 }, { REPEAT, "{0,4}", NULL, 0, 4 },
};

static Node *
invent (MrArena *arena, int depth)
{
  Node *node = mr_arena_new0 (arena, Node, 1);
  guint choice = depth > 0 ? mr_test_random_below (8) : 0;

  if (choice == 0) {
    *node = leaves[mr_test_random_below (G_N_ELEMENTS (leaves))];
  } else if (choice < 4) {
    *node = repeats[mr_test_random_below (G_N_ELEMENTS (repeats))];
    node->left = invent (arena, depth - 1);
  } else {
    node->kind = choice == 4 ? CHOICE : SEQUENCE;
    node->left = invent (arena, depth - 1);
    node->right = invent (arena, depth - 1);
  }
  return node;
}

static const char *
spell (MrArena *arena, const Node *node)
{
  if (node->left == NULL)
    return node->written;

  const char *left = spell (arena, node->left);
  if (node->kind == REPEAT)
    return mr_arena_printf (arena, node->left->kind == SET ? "%s%s" : "(%s)%s", left,
                            node->written);
  return mr_arena_printf (arena, node->kind == CHOICE ? "(%s|%s)" : "%s%s", left,
                          spell (arena, node->right));
}

static gboolean
is_anchored (char anchor, const char *text, gsize place)
{
  if (anchor == '\\')
    return (place > 0 && g_ascii_isalpha (text[place - 1])) != g_ascii_isalpha (text[place]);
  return anchor == '^' ? place == 0 : text[place] == '\0';
}

/* Where a match can end that begins at any of @starts. */
static Places
follow (const Node *node, const char *text, Places starts)
{
  Places ends = 0;

  if (node->kind == SEQUENCE)
    return follow (node->right, text, follow (node->left, text, starts));
  if (node->kind == CHOICE)
    return follow (node->left, text, starts) | follow (node->right, text, starts);
  if (node->kind == REPEAT) {
    for (int turn = 0; turn <= node->most && (starts & ~ends) != 0; turn++) {
      ends |= turn >= node->least ? starts : 0;
      starts = follow (node->left, text, starts);
    }
    return ends;
  }

  for (gsize place = 0; starts >> place != 0; place++) {
    if ((starts >> place & 1) == 0)
      continue;
    if (node->kind == ANCHOR && is_anchored (*node->written, text, place))
      ends |= (Places) 1 << place;
    if (node->kind == SET && text[place] != '\0' && strchr (node->members, text[place]) != NULL)
      ends |= (Places) 2 << place;
  }
  return ends;
}

static gboolean
can_be_empty (const Node *node)
{
  if (node->kind == SEQUENCE)
    return can_be_empty (node->left) && can_be_empty (node->right);
  if (node->kind == CHOICE)
    return can_be_empty (node->left) || can_be_empty (node->right);
  return node->kind == REPEAT ? node->least == 0 || can_be_empty (node->left)
                              : node->kind == ANCHOR;
}

/* What a group holds after an empty turn is not settled. */
static gboolean
has_empty_turns (const Node *node)
{
  return node != NULL && ((node->kind == REPEAT && can_be_empty (node->left)) ||
                          has_empty_turns (node->left) || has_empty_turns (node->right));
}

/* The groups are those of the first way, in Perl's order, that spans the match. */
static void
check_groups (const MrRegex *regex, const char *pattern, const char *text, gsize start, gsize end)
{
  g_autofree char *spanning =
      g_strdup_printf ("\\G(?:%s)(?=.{%zu}$)", pattern, strlen (text) - end);
  g_autoptr (GRegex) perl = g_regex_new (spanning, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (GError) gave_up = NULL;

  if (!g_regex_match_full (perl, text, -1, (int) start, 0, &match, &gave_up)) {
    if (gave_up == NULL)
      g_error ("%s misses '%s'", spanning, text);
    return;
  }
  for (int group = 1; group <= g_regex_get_capture_count (perl); group++) {
    int from = -1, to = -1;
    gboolean took_part = mr_regex_locate (regex, (guint) group, &start, &end);

    if (group < g_match_info_get_match_count (match))
      g_match_info_fetch_pos (match, group, &from, &to);
    if (took_part ? (int) start != from || (int) end != to : from >= 0)
      g_error ("Group %d of %s in '%s' is not from %d to %d", group, pattern, text, from, to);
  }
}

/* Returns whether there is a match. */
static gboolean
check_search (const Node *node, const char *pattern, MrRegexFlags flags, const char *text)
{
  g_autofree char *padding = g_strnfill (flags & MR_REGEX_MULTILINE ? N_PADDING_LINES : 0, '\n');
  g_autofree char *padded = g_strconcat (text, padding, NULL);
  MrValue source = mr_value_text (pattern), subject = mr_value_text (padded);
  g_autoptr (GError) error = NULL;
  g_autoptr (MrRegex) regex = mr_regex_new (&source, flags, &error);
  gsize size = strlen (text), start = 0, found_start, found_end;
  Places ends = follow (node, text, 1);

  g_assert_no_error (error);
  if (flags & MR_REGEX_WHOLE)
    ends &= (Places) 1 << size;
  while (flags != MR_REGEX_WHOLE && ends == 0 && start < size)
    ends = follow (node, text, (Places) 1 << ++start);

  gboolean is_found = mr_regex_search (regex, &subject, 0, NULL, &error) &&
                      mr_regex_locate (regex, 0, &found_start, &found_end) && found_start <= size;
  g_assert_no_error (error);
  if (is_found != (ends != 0))
    g_error ("%s %s '%s'", pattern, is_found ? "matches" : "misses", text);
  if (!is_found)
    return FALSE;

  if (found_start != start || ends >> found_end != 1)
    g_error ("%s finds %zu to %zu in '%s'", pattern, found_start, found_end, text);
  if (!has_empty_turns (node))
    check_groups (regex, pattern, text, start, found_end);
  return TRUE;
}

static void
test_definition (gconstpointer is_thorough)
{
  guint n_trials = is_thorough ? N_TRIALS / 5 : N_TRIALS;
  guint n_matched = 0;

  for (guint i = 0; i < n_trials; i++) {
    g_autoptr (MrArena) arena = mr_arena_new ();
    g_autoptr (GString) text = g_string_new (is_thorough ? BAIT : "");
    const Node *node = invent (arena, 4);
    const char *pattern = spell (arena, node);

    for (guint n = mr_test_random_below (i % 2 == 0 ? 6 : LONGEST_TEXT); n > 0; n--)
      g_string_append_c (text, "aaabb-"[mr_test_random_below (6)]);
    if (is_thorough)
      pattern = mr_arena_printf (arena, TRAP "%s", pattern);
    n_matched += (guint) check_search (
        node, pattern, (MrRegexFlags[]){ 0, MR_REGEX_WHOLE, MR_REGEX_MULTILINE }[i % 3], text->str);
  }
  g_assert_cmpuint (n_matched, >, n_trials / 5);
  g_assert_cmpuint (n_matched, <, n_trials - n_trials / 5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/regex/plain", NULL, test_definition);
  g_test_add_data_func ("/regex/thorough", GINT_TO_POINTER (TRUE), test_definition);
  return g_test_run ();
}
