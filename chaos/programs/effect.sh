#!/bin/sh
# Usage: effect.sh LOG TOKEN [hang]. It records that it ran, and stays long enough for a fault to strike meanwhile.
# A sandbox numbers its processes anew, so there the program is found by its command's tag.
echo "$2 $$ ${SANDBOX_RUNTIME:+$ONCELY_COMMAND}" >> "$1"
[ -z "$3" ] && exec sleep 0.4

# One child ends on TERM. The other needs KILL. The variable lets the judge find either.
export CHAOS_HANGS="$1"
sh -c 'trap "" TERM; exec sleep 3600' &
sleep 3600
