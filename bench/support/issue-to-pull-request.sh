#!/bin/sh
# What people write by hand: an agent takes issue $2 of the Gitea repository at $1 to a pull request, in the worktree $3.
set -e
repository=$1 issue=$2 worktree=$3 branch=script/issue-$2
api() { path=$1; shift; curl -fsS -H "Authorization: token $GITEA_TOKEN" -H 'Content-Type: application/json' "$repository$path" "$@"; }

text=$(api "/issues/$issue")
git fetch --quiet origin main
git worktree add --quiet -b "$branch" "$worktree" FETCH_HEAD
cd "$worktree"
for phase in diagnose plan implement; do printf '%s\n' "$text" | ONCELY_PHASE=$phase sh -c "$AGENT"; done
git add --all
git commit --quiet --message "Resolve #$issue"
sh -c "$VERIFY"
git push --quiet origin "$branch"
api /pulls --data "{\"head\": \"$branch\", \"base\": \"main\", \"title\": \"Resolve #$issue\", \"body\": \"Closes #$issue\"}"
