# What .ci/run needs from the machine: Debian's packages, a scratch folder and PostgreSQL.

SCRATCH=$(mktemp -d)
chmod 755 "$SCRATCH"
export CI=true HOLISTIC_HOME=$SCRATCH/home
unset DATABASE_URL HOLISTIC_LLM_MODEL
# The checks start hundreds of processes, which would each compile the code again.
unset PYTHONDONTWRITEBYTECODE
trap clean_up EXIT

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

as_root() { if ((EUID)); then sudo "$@"; else "$@"; fi; }

# PostgreSQL refuses to run as root.
as_database_owner() { if ((EUID)); then "$@"; else (cd / && runuser -u postgres -- "$@"); fi; }

is_installed() {
    case $1 in
        postgresql) compgen -G '/usr/lib/postgresql/*/bin/initdb' ;;
        python3-venv) /usr/bin/python3 -c 'import ensurepip' ;;
        *) command -v "$1" ;;
    esac &>/dev/null
}

install_packages() {
    local package missing=()
    for package; do is_installed "$package" || missing+=("$package"); done
    if ((${#missing[@]})); then
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
    fi
}

start_postgres() {
    local port
    PG_BIN=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    mkdir "$SCRATCH/pg"
    ((EUID)) || chown postgres "$SCRATCH/pg"
    as_database_owner "$PG_BIN/initdb" -D "$SCRATCH/pg" -U postgres -A trust -E UTF8 --locale C.UTF-8 >/dev/null
    as_database_owner "$PG_BIN/pg_ctl" -D "$SCRATCH/pg" -l "$SCRATCH/pg/log" -s -w \
        -o "-h 127.0.0.1 -p $port -k '' -c fsync=off" start
    POSTGRES=postgres://postgres@127.0.0.1:$port
}

clean_up() {
    if [[ -f $SCRATCH/pg/postmaster.pid ]]; then
        as_database_owner "$PG_BIN/pg_ctl" -D "$SCRATCH/pg" -s -m immediate stop
    fi
    rm -rf "$SCRATCH"
}
