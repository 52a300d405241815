#!/bin/sh
# Copies the example into a new Git repository, where the second of three commits breaks a test, and builds it.
# Prints the repository's path.
set -eu
repo=$(mktemp -d)/rentals
cp -R "$(dirname "$0")/rentals" "$repo"
cd "$repo"
rm -rf evidence target
code=src/main/java/com/example/rentals

# usage: commit FILE OLD NEW SUBJECT
commit() {
  edited=$(sed "s/$2/$3/" "$code/$1")
  printf '%s\n' "$edited" >"$code/$1"
  git add --all
  git -c user.name=Example -c user.email=example@example.com -c commit.gpgsign=false commit --quiet --message "$4"
}

git init --quiet
commit Tariff.java 'return weeks \* WEEK;' 'return weeks;' 'Rent cars by the day'
commit Tariff.java 'return weeks;' 'return weeks * WEEK;' 'Count free days by the week'
commit RentalDesk.java 'Sold out: ' 'Fully booked: ' 'Reword the refusal'
mvn --batch-mode --quiet test -Dmaven.test.failure.ignore=true >/dev/null
echo "$repo"
