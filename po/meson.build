translations = import('i18n').gettext('millrace', preset: 'glib', args: '--add-location=file')
catalogs = translations[0]
