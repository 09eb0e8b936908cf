/* Small things that several views need from GTK. */

#pragma once

#include <adwaita.h>

#define MR_RESOURCE_PATH "/io/github/millrace/Millrace"
#define MR_TEMPLATE(name) MR_RESOURCE_PATH "/ui/" name ".ui"

/* Shows plain @text briefly in the window around @widget. */
void mr_show_toast (GtkWidget *widget, const char *text);

/* Shows plain text in a dialog over the window around @widget. */
void mr_show_error (GtkWidget *widget, const char *heading, const char *body);

/* Sets a label's text, and hides the label while that is NULL or empty. */
void mr_label_show_text (GtkLabel *label, const char *text);

/* The focus goes to a button inside @drop_down, to which GTK does not pass on its label. */
void mr_drop_down_name_button (GtkDropDown *drop_down);

/* Opens @menu at a point of @parent. The popover removes itself once it has closed. */
void mr_popup_menu (GtkWidget *parent, GMenuModel *menu, double x, double y);

/* The path of @file. For one that has none, it says so over @widget and returns NULL. */
const char *mr_require_path (GtkWidget *widget, GFile *file);

/* Lets the user choose a local file or folder, starting in @folder, and calls @chosen with @widget
 * and its path unless the user cancels. @name is the one to propose when saving. */
typedef void (*MrPathChosen) (GtkWidget *widget, const char *path);
void mr_choose_path (GtkWidget *widget, GtkFileChooserAction action, const char *title,
                     const char *folder, const char *name, MrPathChosen chosen);

/* The same for opening a file that is no worksheet. */
void mr_choose_file (GtkWidget *widget, const char *title, const char *folder,
                     GtkFileFilter *filter, MrPathChosen chosen);
