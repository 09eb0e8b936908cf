# shellcheck shell=bash
# Shared by the checks of an installed Millrace. Each defines `cli` to run its command line.

# shellcheck source=build-aux/common.sh
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../build-aux/common.sh"

pass() {
  echo "ok: $*"
}

# last_line PROJECT SQL [OPTION]: the last line of the results as CSV.
last_line() {
  cli run --project "$1" --format csv "${@:3}" - <<<"$2" | tail -n 1 | tr -d '\r'
}

# Waits until the sample's pipeline, which another process runs in the given project, has totals.
await_sample() {
  for _ in {1..60}; do
    [[ $(last_line "$1" 'SELECT COUNT(*) > 0 FROM shop_totals' 2>/dev/null) != [Tt]* ]] || return 0
    sleep 2
  done
  die "The sample in $1 did not fill shop_totals."
}

check_javascript() {
  local answer
  answer=$(last_line "$1" "
    CREATE OR REPLACE PROCEDURE answer() RETURNS FLOAT LANGUAGE JAVASCRIPT AS \$\$
      const rows = snowflake.execute({ sqlText: 'SELECT 6' });
      rows.next();
      return rows.getColumnValue(1) * 7;
    \$\$;
    CALL answer();")
  [[ $answer == 42 ]] || die "The JavaScript procedure answered '$answer'."
  pass 'a JavaScript procedure runs'
}

# Gives the programs a screen and a session bus of their own.
on_new_screen() {
  GSK_RENDERER=cairo GTK_A11Y=none \
    xvfb-run --auto-servernum --server-args '-screen 0 1440x900x24 -nolisten tcp' \
    dbus-run-session -- "$@"
}

# open_sample COMMAND...: starts the app, chooses the sample on its first page, and sees it run.
open_sample() {
  local window
  "$@" &
  window=$(timeout 120 xdotool search --sync --onlyvisible --name '^Millrace$')
  sleep 2
  xdotool windowfocus --sync "$window" key alt+t
  timeout 120 xdotool search --sync --name '^Sample ' >/dev/null || die 'The sample did not open.'
  await_sample "$HOME/Millrace/Sample"
  pass 'the window runs the sample'
}
