#!/bin/sh
# Usage: hold.sh NOTES POINT [COMMAND...]. It notes that this point was reached for this issue, and then runs the command.
# If the file NOTES/hold-POINT-ISSUE exists, it first waits until that is removed. The point "agent" is the agent's phase.
notes=$1 point=$2
shift 2
[ "$point" = agent ] && point=$ONCELY_PHASE
[ "$point" = push ] && ONCELY_ISSUE=$(sed 's/.*issue-//')
# The proof runs the set-up and the check in a checkout of its own, several times.
case $PWD in */proof/checkout) exec "$@" ;; esac
echo "$point" >> "$notes/reached-$ONCELY_ISSUE"
while [ -e "$notes/hold-$point-$ONCELY_ISSUE" ]; do sleep 0.2; done
exec "$@"
