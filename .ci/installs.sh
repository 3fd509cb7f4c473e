#!/usr/bin/env bash
# From a wheel and from a git URL, outside the checkout: `holistic serve` gives a plan and a styled admin.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
uv=$checkout/.venv/bin/uv

try() {
    local name=$1 source=$2 address key tasks
    "$uv" venv --quiet --python "$checkout/.venv/bin/python" "$name"
    "$uv" pip install --quiet --python "$name" "$source"
    export HOLISTIC_HOME=$work/$name-home
    "$name/bin/holistic" serve --port 0 >"$name.log" &
    server=$!
    for _ in {1..120}; do
        address=$(grep -om1 'http://[0-9.:]*' "$name.log") && break
        sleep 0.5
    done
    key=$("$name/bin/holistic" create_key install)
    tasks=$(curl -fsS -X POST "$address/api/user/ada/routine/generate" \
        -H "Authorization: Bearer $key" -H "Prefer: wait=60" | grep -o '"task_type"' | wc -l)
    ((tasks >= 15 && tasks <= 25))
    curl -fsS "$address/admin/login/" | grep -o '/static/[^"]*\.\(css\|js\)' >"$name.assets"
    grep -q holistic/admin.css "$name.assets"
    while read -r asset; do curl -fsS -o /dev/null "$address$asset"; done <"$name.assets"
    kill "$server"
    wait "$server"
    server=
    echo "From a $name: a plan of $tasks tasks, and $(wc -l <"$name.assets") admin assets served"
}

"$uv" build --quiet --wheel --python "$checkout/.venv/bin/python" --out-dir dist "$checkout"
try wheel "$(echo dist/holistic-*.whl)"
try git-url "git+file://$checkout"
