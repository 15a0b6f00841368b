#!/bin/sh
# Usage: agent.sh LOG. A stand-in for a coding agent. What it says in a phase is that phase's token.
token="fx${ONCELY_WORK#work-}$ONCELY_PHASE"
cat > /dev/null
"$(dirname "$0")/effect.sh" "$1" "$token"
case $ONCELY_PHASE in
  plan) echo 'Mend it.' ;;
  implement) mkdir -p tests; echo mended | tee -a mended.txt > tests/mended.txt; echo "$token" ;;
  *) echo "$token" ;;
esac
