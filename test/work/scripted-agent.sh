#!/bin/sh
# A stand-in for a coding agent. It notes each run in $NOTES, and with $KILL set kills the worker once in each phase.
echo "$ONCELY_PHASE" >> "$NOTES/runs-$ONCELY_ISSUE"
prompt=$(cat)
printf '%s\n' "$prompt" > "$NOTES/$ONCELY_PHASE-$ONCELY_ISSUE"
[ -n "$KILL" ] && mkdir "$NOTES/killed-$ONCELY_PHASE" 2> /dev/null && kill -9 "$(node -p "require('$ONCELY_HOME/engine/state.json').worker.pid")"

case "$ONCELY_PHASE $prompt" in
  *'Please hang'*)
    sleep 600 &
    echo $! > "$NOTES/pid-$ONCELY_ISSUE"
    wait ;;
  diagnose*)
    cat .oncely-attachments/* > "$NOTES/attached-$ONCELY_ISSUE"
    echo 'It subtracts. Thanks, @teammate.' ;;
  plan*'asks for a revision'*)
    printf '## Plan 1: Rewrite it\n\nAll of it.\n\n## Plan 2: Add instead\n\nOne sign.\n' ;;
  plan*)
    echo too early > early.txt
    git add . && git -c user.name=agent -c user.email=agent@example.org commit -qm early
    echo 'Change the sign.' ;;
  implement*'Please idle'*) echo 'Nothing to do.' ;;
  implement*'expected 5, got 6'*) echo 'echo $(($1 + $2))' > add.sh; echo 'It adds now.' ;;
  implement*) echo 'echo $(($1 * $2))' > add.sh; echo 'It multiplies now.' ;;
esac
