#!/bin/sh
# Usage: check.sh LOG PREFIX. A stand-in for a project's tests. It records which of the proof's questions it answers.
case $(ls mended.txt tests/mended.txt 2> /dev/null | tr '\n' ' ') in
  '') question=base ;;
  'mended.txt ') question=oldtests ;;
  'tests/mended.txt ') question=newtests ;;
  *) question=verify ;;
esac
"$(dirname "$0")/effect.sh" "$1" "$2$question"
[ $question != newtests ]
