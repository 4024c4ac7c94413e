# Helm 4 discards a post-renderer's stderr, so messages go to Helm's own if that is a pipe, or else to the terminal.
if [ -p "/proc/$PPID/fd/2" ] && [ -w "/proc/$PPID/fd/2" ]; then
  exec 2>>"/proc/$PPID/fd/2"
elif (: >/dev/tty) 2>/dev/null; then
  exec 2>/dev/tty
fi
exec certplan render "$@" -
