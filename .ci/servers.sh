# shellcheck shell=bash
# PostgreSQL, PgBouncer, MariaDB and an S3 server for the tests, on Debian or Ubuntu. Source this file in bash, and then:
#
#   install_servers   installs what is missing: PostgreSQL, PgBouncer and MariaDB with apt-get, SeaweedFS with micromamba
#   start_servers     starts them on free loopback ports, and exports REPRISE_TEST_POSTGRES, REPRISE_TEST_PGBOUNCER,
#                     REPRISE_TEST_MYSQL and REPRISE_TEST_S3
#   stop_servers      ends them and deletes their data

seaweedfs_home=${REPRISE_SEAWEEDFS:-${XDG_CACHE_HOME:-$HOME/.cache}/reprise-ci/seaweedfs}

postgres_bin() {
  local found
  found=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
  [[ -x $found ]] && dirname "$found"
}

install_servers() {
  if ! postgres_bin >/dev/null; then
    apt-get update -q || return
    # Without this setting the package makes and starts a server of its own.
    mkdir -p /etc/postgresql-common/createcluster.d || return
    echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/reprise-ci.conf || return
    DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends postgresql || return
  fi
  if [[ ! -x /usr/sbin/pgbouncer || ! -x /usr/sbin/mariadbd || ! -x /usr/bin/mariadb ]]; then
    apt-get update -q || return
    DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends pgbouncer mariadb-server-core mariadb-client-core || return
  fi
  if [[ ! -x $seaweedfs_home/bin/weed ]]; then
    if ! command -v micromamba >/dev/null; then
      echo 'Install micromamba, or set REPRISE_SEAWEEDFS to a folder that has bin/weed.' >&2
      return 1
    fi
    micromamba create -y -q -p "$seaweedfs_home" -c conda-forge 'seaweedfs>=4.18'
  fi
}

# free_ports prints some unused ports below those that the kernel gives to clients.
free_ports() {
  local port used
  used=$(cat /proc/net/tcp*)
  for port in $(shuf -i 20000-29999 -n 500); do
    [[ $used == *$(printf ':%04X ' "$port")* ]] || echo "$port"
  done | sed -n "1,$1p"
}

random_word() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }

# await repeats a command until it succeeds. After a minute, or once the server has ended, it shows the server's log.
await() {
  local pid=$1 log=$2 deadline=$((SECONDS + 60))
  shift 2
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > deadline)) || ! kill -0 "$pid" 2>/dev/null; then
      tail -n 40 "$log" >&2
      return 1
    fi
    sleep 0.3
  done
}

# start_postgres takes the ports of PostgreSQL and of the PgBouncer in front of it.
start_postgres() {
  local port=$1 dir=$servers_dir/postgres bin password as=()
  bin=$(postgres_bin) && password=$(random_word) && mkdir -m 700 "$dir" || return
  echo "$password" >"$dir/password"
  if ((EUID == 0)); then # PostgreSQL refuses to run as root.
    chown -R postgres: "$dir" || return
    as=(setpriv --reuid=postgres --regid=postgres --clear-groups)
  fi
  (cd "$dir" && "${as[@]}" "$bin/initdb" -D data -U reprise --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync) >/dev/null || return
  (cd "$dir" && exec "${as[@]}" "$bin/postgres" -D data -p "$port" -c listen_addresses=127.0.0.1 \
    -c unix_socket_directories= -c fsync=off -c max_connections=200) </dev/null >"$dir.log" 2>&1 &
  postgres_pid=$!
  await "$postgres_pid" "$dir.log" "$bin/pg_isready" -h 127.0.0.1 -p "$port" -U reprise -d postgres || return
  export REPRISE_TEST_POSTGRES="postgres://reprise:$password@127.0.0.1:$port/postgres?sslmode=disable"

  # PgBouncer hands out its connections by turns, so that a client's next transaction is likely to get another.
  printf '"reprise" "%s"\n' "$password" >"$dir/users"
  printf '%s\n' '[databases]' "* = host=127.0.0.1 port=$port" '[pgbouncer]' 'listen_addr = 127.0.0.1' "listen_port = $2" \
    'unix_socket_dir =' 'auth_type = scram-sha-256' "auth_file = $dir/users" 'pool_mode = transaction' \
    'default_pool_size = 3' 'server_round_robin = 1' >"$dir/pgbouncer.ini"
  chmod 644 "$dir/users" "$dir/pgbouncer.ini" || return # The folder is private.
  (cd "$dir" && exec "${as[@]}" /usr/sbin/pgbouncer pgbouncer.ini) </dev/null >"$dir.pgbouncer.log" 2>&1 &
  pgbouncer_pid=$!
  await "$pgbouncer_pid" "$dir.pgbouncer.log" "$bin/pg_isready" -h 127.0.0.1 -p "$2" -U reprise -d postgres || return
  export REPRISE_TEST_PGBOUNCER=127.0.0.1:$2
}

start_mariadb() {
  local port=$1 dir=$servers_dir/mariadb password options
  password=$(random_word) && mkdir -m 700 "$dir" || return
  options=(--no-defaults --datadir="$dir/data" --user="$(id -un)" --innodb-flush-log-at-trx-commit=0 --skip-name-resolve)
  mariadb-install-db "${options[@]}" --force --skip-test-db >"$dir.log" 2>&1 || { cat "$dir.log" >&2 && return 1; }
  printf '%s\n' "CREATE USER reprise@'127.0.0.1' IDENTIFIED BY '$password';" "GRANT ALL ON *.* TO reprise@'127.0.0.1';" >"$dir/users.sql"
  /usr/sbin/mariadbd "${options[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$dir/socket" --pid-file="$dir/pid" \
    --init-file="$dir/users.sql" --character-set-server=utf8mb4 </dev/null >"$dir.log" 2>&1 &
  mariadb_pid=$!
  MYSQL_PWD=$password await "$mariadb_pid" "$dir.log" mariadb --no-defaults -h 127.0.0.1 -P "$port" -u reprise -e 'SELECT 1' || return
  export REPRISE_TEST_MYSQL="mysql://reprise:$password@127.0.0.1:$port/"
}

# make_bucket succeeds once the bucket exists and the S3 port answers.
make_bucket() {
  printf 's3.bucket.create -name reprise\ns3.bucket.list\n' |
    timeout 10 "$seaweedfs_home/bin/weed" shell -master="$1" -filer="$2" | grep 'reprise.*size:' && : <>"/dev/tcp/127.0.0.1/$3"
}

start_s3() {
  local dir=$servers_dir/s3 key secret
  key=$(random_word) && secret=$(random_word) && mkdir -m 700 "$dir" || return
  printf '{"identities": [{"name": "tests", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": %s}]}\n' \
    "$key" "$secret" '["Admin", "Read", "Write", "List"]' >"$dir/s3.json"
  (cd "$dir" && exec "$seaweedfs_home/bin/weed" -logtostderr server -dir="$dir" \
    -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=127.0.0.1 -metricsIp=127.0.0.1 -metricsPort=0 -master.telemetry=false \
    -master.port="$1" -master.port.grpc="$2" -master.volumeSizeLimitMB=1024 \
    -volume.port="$3" -volume.port.grpc="$4" -volume.max=64 -volume.minFreeSpace=100MiB -volume.preStopSeconds=0 \
    -filer -filer.port="$5" -filer.port.grpc="$6" -filer.localSocket="$dir/filer.sock" \
    -s3 -s3.port="$7" -s3.port.grpc="$8" -s3.port.iceberg=0 -s3.localSocket="$dir/s3.sock" \
    -s3.config="$dir/s3.json") </dev/null >"$dir.log" 2>&1 &
  s3_pid=$!
  await "$s3_pid" "$dir.log" make_bucket "127.0.0.1:$1.$2" "127.0.0.1:$5.$6" "$7" || return
  export REPRISE_TEST_S3="http://$key:$secret@127.0.0.1:$7/reprise"
}

start_servers() {
  local ports
  [[ -z ${servers_dir:-} ]] || return 0
  servers_dir=$(mktemp -d) && chmod 711 "$servers_dir" || return
  mapfile -t ports < <(free_ports 11)
  start_postgres "${ports[@]:0:2}" && start_mariadb "${ports[2]}" && start_s3 "${ports[@]:3}"
}

stop_servers() {
  [[ -n ${servers_dir:-} ]] || return 0
  # The data is thrown away, so none needs to shut down in good order. SIGQUIT makes PostgreSQL end its children.
  if [[ -n ${postgres_pid:-} ]] && kill -QUIT "$postgres_pid"; then wait "$postgres_pid" || true; fi 2>/dev/null
  if [[ -n ${pgbouncer_pid:-} ]] && kill -KILL "$pgbouncer_pid"; then wait "$pgbouncer_pid" || true; fi 2>/dev/null
  if [[ -n ${mariadb_pid:-} ]] && kill -KILL "$mariadb_pid"; then wait "$mariadb_pid" || true; fi 2>/dev/null
  if [[ -n ${s3_pid:-} ]] && kill -KILL "$s3_pid"; then wait "$s3_pid" || true; fi 2>/dev/null
  rm -rf "$servers_dir"
  unset servers_dir postgres_pid pgbouncer_pid mariadb_pid s3_pid REPRISE_TEST_POSTGRES REPRISE_TEST_PGBOUNCER REPRISE_TEST_MYSQL REPRISE_TEST_S3
}
