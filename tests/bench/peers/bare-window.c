/* The least that a libadwaita app with an editor does before it is usable. */

#include <adwaita.h>
#include <gtksourceview/gtksource.h>

static void
show_window (GtkApplication *application)
{
  GtkWidget *window = adw_application_window_new (application);

  gtk_source_init ();
  adw_application_window_set_content (ADW_APPLICATION_WINDOW (window), gtk_source_view_new ());
  gtk_window_set_default_size (GTK_WINDOW (window), 1280, 800);
  gtk_window_present (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  g_autoptr (AdwApplication) application = adw_application_new (NULL, G_APPLICATION_DEFAULT_FLAGS);

  g_signal_connect (application, "activate", G_CALLBACK (show_window), NULL);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
