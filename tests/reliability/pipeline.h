/* The writers of pipeline.sql and its checker, and what else the reliability tests share. */

#pragma once

#include "mr-test-sql.h"

/* g_test_init(), with a scratch folder for configuration and temporary files. With `-m thorough` a
 * test takes its long form. The seed is fixed unless --seed gives one. */
void reliability_init (int *argc, char ***argv);

/* An empty folder, removed with its content when the variable goes out of scope. */
typedef char Scratch;
Scratch *scratch_new (void);
void scratch_free (Scratch *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Scratch, scratch_free)

/* A file beside the tests' sources. */
char *read_test_file (const char *name);

/* Replaces the folder @to with a copy of @from. */
void copy_folder (const char *from, const char *to);

void put_file (const char *folder, const char *name, const char *text);
void assert_file (const char *folder, const char *name, const char *expected);

/* A checksum of each file under @folder, but for empty ones and shared memory. */
char *sum_up_folder (const char *folder);
void assert_unchanged (const char *folder, const char *sums);

/* Runs a program to its end, and returns its exit status. @said (nullable) gets all its output. */
int run_program (const char *const *arguments, char **said);

gint64 ask_number (MrSession *session, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Fails if @message shows SQLite, or a fault of Millrace's own. */
void assert_plain_words (const char *message);

/* Creates the project and closes it. */
void pipeline_create (const char *folder);

/* Appends the SQL of a writer's @step, counted from 1. It may be run again until its last
 * statement, the COMMIT, has taken effect. */
void pipeline_append_step (GString *script, guint writer, guint step);

/* The last step of @writer that has taken effect. */
guint pipeline_count_steps (MrSession *session, guint writer);

/* Lets the tasks catch up, and fails unless invariants.sql holds. */
void pipeline_check (MrSession *session);
