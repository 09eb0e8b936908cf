/* A lease is a read lock on the folder, at the byte whose offset is its mark. Whoever has placed
 * one looks for locks at other offsets, so of two rivals at least one sees the other. */

#include "project/mr-lease.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/mr-fail.h"

/* Each sole lease draws a mark of its own below this, and those of builds lie above. */
#define SOLE_MARKS G_MAXINT32

struct MrLease {
  int folder;
};

void
mr_lease_release (MrLease *lease)
{
  if (lease->folder >= 0) {
    /* A child between fork and exec would keep the lock. */
    fcntl (lease->folder, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK });
    close (lease->folder);
  }
  g_free (lease);
}

/* Sets @rival to the mark of another lease, or to 0. */
static MrLease *
place (const char *project, gint64 mark, gint64 *rival, GError **error)
{
  g_autoptr (MrLease) lease = g_new (MrLease, 1);
  struct flock own = { .l_type = F_RDLCK, .l_start = mark, .l_len = 1 };
  struct flock below = { .l_type = F_WRLCK, .l_len = mark };
  struct flock above = { .l_type = F_WRLCK, .l_start = mark + 1 };

  lease->folder = open (project, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lease->folder < 0 || fcntl (lease->folder, F_OFD_SETLK, &own) != 0 ||
      fcntl (lease->folder, F_OFD_GETLK, &below) != 0 ||
      fcntl (lease->folder, F_OFD_GETLK, &above) != 0)
    return mr_null_at (error, MR_ERROR_STORE, MR_NO_SPAN, _ ("Could not read or write %s: %s."),
                       project, g_strerror (errno));

  *rival = below.l_type != F_UNLCK ? below.l_start : above.l_type != F_UNLCK ? above.l_start : 0;
  return g_steal_pointer (&lease);
}

MrLease *
mr_lease_share (const char *project, gint64 build_mark, GError **error)
{
  gint64 rival = 0;
  g_autoptr (MrLease) lease = place (project, build_mark, &rival, error);

  if (rival == 0)
    return g_steal_pointer (&lease);
  return mr_null_at (error, MR_ERROR_LOCK, MR_NO_SPAN,
                     rival < SOLE_MARKS
                         ? _ ("%s is being restored from a backup. Try again when that has ended.")
                         : _ ("Another version or build of Millrace has %s open. Close that "
                              "window or daemon, or restart it if you have just updated."),
                     project);
}

MrLease *
mr_lease_take_sole (const char *project, GError **error)
{
  gint64 rival = 0;
  g_autoptr (MrLease) lease = place (project, g_random_int_range (1, SOLE_MARKS), &rival, error);

  if (rival == 0)
    return g_steal_pointer (&lease);
  return mr_null_at (error, MR_ERROR_LOCK, MR_NO_SPAN,
                     _ ("%s is in use. Close its window and stop its daemon first."), project);
}
