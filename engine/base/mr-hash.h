/* Hashes of binary keys. GLib's are meant for text, and give many small numbers the same hash. */

#pragma once

#include <glib.h>

/* FNV-1a. */
static inline guint
mr_hash_bytes (const char *bytes, gsize size)
{
  guint32 hash = 2166136261U;

  for (gsize i = 0; i < size; i++)
    hash = (hash ^ (guint8) bytes[i]) * 16777619U;
  return hash;
}

/* A GHashFunc for GString. */
static inline guint
mr_hash_string (gconstpointer string)
{
  return mr_hash_bytes (((const GString *) string)->str, ((const GString *) string)->len);
}
