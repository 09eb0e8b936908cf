#include "statement/mr-recent-queries.h"

void
mr_recent_queries_clear (MrRecentQueries *recent)
{
  for (guint i = 0; i < MR_MAX_RECENT_RESULTS; i++)
    g_clear_pointer (&recent->results[i], mr_result_unref);
}

void
mr_recent_queries_add (MrRecentQueries *recent, gint64 stamp, MrResult *result)
{
  MrResult **slot = &recent->results[recent->count % MR_MAX_RECENT_RESULTS];

  g_clear_pointer (slot, mr_result_unref);
  *slot = result != NULL ? mr_result_ref (result) : NULL;
  recent->stamps[recent->count++ % MR_MAX_RECENT_IDS] = stamp;
}

gint64
mr_recent_queries_get_stamp (const MrRecentQueries *recent, gint64 number)
{
  gint64 index = number < 0 ? recent->count + number : number - 1;

  return index >= MAX (recent->count - MR_MAX_RECENT_IDS, 0) && index < recent->count
             ? recent->stamps[index % MR_MAX_RECENT_IDS]
             : 0;
}

MrResult *
mr_recent_queries_find_result (const MrRecentQueries *recent, gint64 stamp)
{
  for (gint64 index = MAX (recent->count - MR_MAX_RECENT_RESULTS, 0); index < recent->count;
       index++)
    if (recent->stamps[index % MR_MAX_RECENT_IDS] == stamp)
      return recent->results[index % MR_MAX_RECENT_RESULTS] != NULL
                 ? mr_result_ref (recent->results[index % MR_MAX_RECENT_RESULTS])
                 : NULL;
  return recent->find_elsewhere != NULL ? recent->find_elsewhere (stamp, recent->user_data) : NULL;
}
