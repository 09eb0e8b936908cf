/* Times, counts and users' text as the window writes them. Times are in microseconds. */

#pragma once

#include <glib.h>

/* "12 ms", "1.4 s", "2 min 5 s". */
char *mr_format_duration (gint64 duration);

/* "0:42", "1:05:00". */
char *mr_format_stopwatch (int seconds);

/* "0:42", "25 minutes", "1 h 5 min", "3 days"; rounded up, and never negative. */
char *mr_format_countdown (gint64 remaining);

/* A length of time in SQL, such as "5 MINUTES", in the user's words. */
char *mr_format_interval (const char *interval);

/* The local time of day, after the date unless that is today's. */
char *mr_format_time (gint64 time);

/* With the locale's thousands separators. */
char *mr_format_count (guint64 count);

/* At most @max_chars of @text as valid UTF-8 on one line, with runs of white space made one. */
char *mr_format_excerpt (const char *text, guint max_chars);

/* The same limit, but lines and spaces stay. */
char *mr_format_shorten (const char *text, guint max_chars);

/* A message of the engine's in the user's language, shortened likewise. */
char *mr_format_message (const char *message, guint max_chars);

/* An excerpt of a translated error that starts at its cause, past the block it escaped from. */
char *mr_format_cause (const char *message, guint max_chars);

/* @path for display, with ~ for the home folder. */
char *mr_format_path (const char *path);

/* Adds a part to a line of parts with dots between them. */
void mr_format_add_part (GString *line, const char *format, ...) G_GNUC_PRINTF (2, 3);
