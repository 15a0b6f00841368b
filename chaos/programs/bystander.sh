#!/bin/sh
# Names each signal that it gets, and leaves when its stdin is closed.
for signal in HUP INT QUIT TERM USR1 USR2 CONT; do trap "echo $signal" $signal; done
read -r _
