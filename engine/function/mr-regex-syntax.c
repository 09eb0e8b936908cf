/* A stretch is simple if it has no choice and repeats only single characters. Of two ways through
 * it, taking the later place after each item is a way too. So the first that backtracking finds is
 * the longest, and the others need not be tried. */

#include "function/mr-regex-syntax.h"

#include <string.h>

#define DIGITS "0123456789"
#define NOWHERE (-1)

/* PCRE2 compiles nothing much longer, and translating can take time with the square of this. */
#define LONGEST_PATTERN 65535

typedef struct {
  gssize start;
  gboolean has_choice;
} Group;

typedef enum {
  ATOM_CHARACTER,
  ATOM_GROUP,
  ATOM_COMPOUND, /* PCRE2 repeats it only in parentheses */
  ATOM_REPEATED, /* likewise */
} AtomKind;

typedef struct {
  const char *at;
  const GString *pattern;
  MrRegexFlags flags;
  MrRegexForm form;
  GString *written;
  GArray *groups; /* the open ones */
  gssize atom;    /* where in @written the last thing starts that can be repeated */
  AtomKind atom_kind;
  gboolean has_choice;     /* outside all groups */
  gboolean leads_with_run; /* it starts as in a* or [ab]+ */
  gssize tail;             /* where the simple stretch starts that ends this alternative so far */
  gboolean tail_repeats;
} Translator;

static gboolean
is_one_of (char character, const char *set)
{
  return character != '\0' && strchr (set, character) != NULL;
}

/* A NUL stands there, and may before. */
static const char *
find_end (const Translator *translator)
{
  return translator->pattern->str + translator->pattern->len;
}

static void
copy (Translator *translator, gsize size)
{
  g_string_append_len (translator->written, translator->at, (gssize) size);
  translator->at += size;
}

static const char *
spell_callout (MrRegexForm form)
{
  return form == MR_REGEX_BARE ? "" : form == MR_REGEX_WATCHED ? "(?C)" : "(?C'')";
}

static void
write_callout (Translator *translator)
{
  g_string_append (translator->written, spell_callout (translator->form));
}

static void
begin_atom (Translator *translator, AtomKind kind)
{
  translator->atom = (gssize) translator->written->len;
  translator->atom_kind = kind;
}

/* Keeps a search that goes on for a longer match from going back into the tail. */
static void
seal_tail (Translator *translator)
{
  if (translator->tail != NOWHERE && translator->tail_repeats &&
      !(translator->flags & MR_REGEX_WHOLE)) {
    g_string_insert (translator->written, translator->tail, "(?>");
    g_string_append_c (translator->written, ')');
  }
  translator->tail = NOWHERE;
}

static gsize
measure_character (const char *at)
{
  return (gsize) (g_utf8_next_char (at) - at);
}

static gsize
measure_escape (const char *at)
{
  if ((is_one_of (at[1], "xopP") && at[2] == '{') || g_str_has_prefix (at, "\\N{U+"))
    return strcspn (at, "}") + 1;
  if (at[1] == 'x')
    return 2 + MIN (strspn (at + 2, DIGITS "abcdefABCDEF"), 2);
  if (at[1] == '0')
    return 2 + MIN (strspn (at + 2, "01234567"), 2);
  return is_one_of (at[1], "cpP") ? 2 + measure_character (at + 2) : 1 + measure_character (at + 1);
}

static gboolean
copy_escape (Translator *translator)
{
  gsize size = measure_escape (translator->at);

  if (size > (gsize) (find_end (translator) - translator->at) ||
      is_one_of (translator->at[1], "CGKQE"))
    return FALSE;
  copy (translator, size);
  return TRUE;
}

/* From \Q to \E, every character stands for itself. */
static void
translate_quotation (Translator *translator)
{
  translator->at += 2;
  translator->atom = NOWHERE;
  while (translator->at < find_end (translator) && !g_str_has_prefix (translator->at, "\\E")) {
    begin_atom (translator, ATOM_CHARACTER);
    if (g_ascii_ispunct (*translator->at))
      g_string_append_c (translator->written, '\\');
    copy (translator, measure_character (translator->at));
  }
  translator->at = MIN (translator->at + 2, find_end (translator));
}

static MrRegexFault
translate_escape (Translator *translator)
{
  char letter = translator->at[1];

  if (is_one_of (letter, "123456789gk"))
    return MR_REGEX_BACK_REFERENCE;
  if (letter == 'Q') {
    translate_quotation (translator);
    return MR_REGEX_VALID;
  }
  /* These two take a varying number of characters. */
  if (is_one_of (letter, "RX"))
    translator->tail = NOWHERE;
  begin_atom (translator, is_one_of (letter, "bBAzZRX") ? ATOM_COMPOUND : ATOM_CHARACTER);
  return copy_escape (translator) ? MR_REGEX_VALID : MR_REGEX_MALFORMED;
}

/* Such as [:alpha:] or \d; 0 if there is none. */
static gsize
measure_class (const char *at)
{
  gsize name = g_str_has_prefix (at, "[:") ? strspn (at + 2, "^" G_CSET_a_2_z) : 0;

  if (at[0] == '\\' && is_one_of (at[1], "dDsSwW"))
    return 2;
  return name > 0 && g_str_has_prefix (at + 2 + name, ":]") ? name + 4 : 0;
}

static MrRegexFault
translate_brackets (Translator *translator)
{
  gsize opening = 1 + (translator->at[1] == '^');
  gsize class_size = 0;

  begin_atom (translator, ATOM_CHARACTER);
  copy (translator, opening + (translator->at[opening] == ']'));
  while (*translator->at != ']') {
    const char *at = translator->at;

    /* Beside a class, a hyphen is itself. PCRE2 would refuse it as a range. */
    if (*at == '-' && (class_size > 0 || measure_class (at + 1) > 0))
      g_string_append_c (translator->written, '\\');
    class_size = measure_class (at);

    if (at == find_end (translator) || (*at == '\\' && !copy_escape (translator)))
      return MR_REGEX_MALFORMED;
    if (*at != '\\')
      copy (translator, MAX (class_size, 1));
  }
  copy (translator, 1);
  return MR_REGEX_VALID;
}

/* 0 if there is none at @at. */
static gsize
measure_quantifier (const char *at)
{
  if (*at != '{')
    return is_one_of (*at, "*+?") ? 1 : 0;

  gsize size = 1 + strspn (at + 1, DIGITS);
  if (size == 1)
    return 0;
  if (at[size] == ',')
    size += 1 + strspn (at + size + 1, DIGITS);
  return at[size] == '}' ? size + 1 : 0;
}

static MrRegexFault
translate_quantifier (Translator *translator, gsize size)
{
  const char *at = translator->at;
  gboolean is_endless = *at == '{' ? at[size - 2] == ',' : *at != '?';
  gboolean marks_turns = is_endless && translator->form == MR_REGEX_THOROUGH;
  gboolean is_simple = translator->atom_kind == ATOM_CHARACTER;

  if (translator->atom == NOWHERE)
    return MR_REGEX_MALFORMED;

  /* Laziness cannot change whether a whole text matches. */
  if (translator->atom_kind == ATOM_REPEATED && *at == '?') {
    translator->at++;
    return translator->flags & MR_REGEX_WHOLE ? MR_REGEX_VALID : MR_REGEX_NON_GREEDY;
  }

  translator->leads_with_run |= is_simple && translator->atom == 0 && is_one_of (*at, "*+");
  translator->tail_repeats = TRUE;
  if (!is_simple)
    translator->tail = NOWHERE;

  if (marks_turns || (!is_simple && translator->atom_kind != ATOM_GROUP)) {
    g_string_insert (translator->written, translator->atom, "(?:");
    if (marks_turns)
      write_callout (translator);
    g_string_append_c (translator->written, ')');
  }
  copy (translator, size);
  write_callout (translator);
  translator->atom_kind = ATOM_REPEATED;
  return MR_REGEX_VALID;
}

static MrRegexFault
open_group (Translator *translator)
{
  Group group = { (gssize) translator->written->len };

  if (is_one_of (translator->at[1], "?*"))
    return MR_REGEX_SPECIAL_GROUP;
  g_array_append_val (translator->groups, group);
  translator->atom = NOWHERE;
  copy (translator, 1);
  return MR_REGEX_VALID;
}

static MrRegexFault
close_group (Translator *translator)
{
  GArray *groups = translator->groups;

  if (groups->len == 0)
    return MR_REGEX_MALFORMED;

  Group group = g_array_index (groups, Group, groups->len - 1);
  g_array_set_size (groups, groups->len - 1);
  copy (translator, 1);
  if (group.has_choice) {
    write_callout (translator);
    translator->tail = NOWHERE;
  }
  translator->atom = group.start;
  translator->atom_kind = group.has_choice ? ATOM_COMPOUND : ATOM_GROUP;
  return MR_REGEX_VALID;
}

static MrRegexFault
translate_item (Translator *translator)
{
  const char *at = translator->at;
  GArray *groups = translator->groups;
  gsize quantifier = measure_quantifier (at);

  if (quantifier > 0)
    return translate_quantifier (translator, quantifier);

  if (translator->tail == NOWHERE && groups->len == 0) {
    translator->tail = (gssize) translator->written->len;
    translator->tail_repeats = FALSE;
  }

  switch (*at) {
  case '\\':
    return translate_escape (translator);
  case '[':
    return translate_brackets (translator);
  case '(':
    return open_group (translator);
  case ')':
    return close_group (translator);
  case '|':
    if (groups->len > 0) {
      g_array_index (groups, Group, groups->len - 1).has_choice = TRUE;
    } else {
      translator->has_choice = TRUE;
      seal_tail (translator);
    }
    translator->atom = NOWHERE;
    break;
  default:
    begin_atom (translator, is_one_of (*at, "^$") ? ATOM_COMPOUND : ATOM_CHARACTER);
    /* Newer versions of PCRE2 take more for a quantifier, such as {,3}. */
    if (*at == '{')
      g_string_append_c (translator->written, '\\');
  }
  copy (translator, measure_character (at));
  return MR_REGEX_VALID;
}

MrRegexFault
mr_regex_translate (const GString *pattern, MrRegexFlags flags, MrRegexForm form, GString *written)
{
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (Group));
  Translator translator = {
    pattern->str, pattern, flags, form, written, groups, NOWHERE,
  };

  if (pattern->len > LONGEST_PATTERN)
    return MR_REGEX_TOO_LARGE;

  while (translator.at < find_end (&translator)) {
    MrRegexFault fault = translate_item (&translator);

    if (fault != MR_REGEX_VALID)
      return fault;
  }

  gboolean is_simple = translator.tail == 0 && !translator.has_choice;
  if (!is_simple)
    seal_tail (&translator);

  /* A callout at the start would keep PCRE2 from skipping the rest of a leading run that failed. */
  g_string_prepend (written, "(?:");
  if (flags & MR_REGEX_WHOLE)
    g_string_prepend (written, "\\A");
  else if (!translator.leads_with_run || translator.has_choice)
    g_string_prepend (written, spell_callout (form));
  g_string_prepend (written, "(*LF)");
  g_string_append_printf (written, ")%s(?C%d)", flags & MR_REGEX_WHOLE ? "\\z" : "",
                          is_simple ? MR_REGEX_FINAL_CALLOUT : MR_REGEX_CANDIDATE_CALLOUT);
  return groups->len == 0 ? MR_REGEX_VALID : MR_REGEX_MALFORMED;
}
