"""Reports the addresses that Python's sockets use. Where system calls are not traced, it also knows other clients by name."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .notes import Notes

DNS_PORT = 53
# Modules that open sockets in native code.
DRIVERS = frozenset(
    """psycopg2 psycopg pg MySQLdb mariadb _mysql_connector pyodbc turbodbc arrow_odbc pymssql mssql_python oracledb cx_Oracle ibm_db
    hdbcli teradatasql connectorx adbc_driver_postgresql adbc_driver_flightsql adbc_driver_snowflake adbc_driver_bigquery jaydebeapi
    pycurl curl_cffi grpc zmq uvloop confluent_kafka couchbase aerospike ldap obstore pyarrow.flight""".split()
)
# Programs that do, as a word of a command line.
CLIENTS = re.compile(
    r"""(?:^|[\s;|&(`/\\"'])(curl|wget|psql|pg_dump|mysql|mysqldump|mariadb|sqlcmd|sqlplus|mongosh|mongoexport|redis-cli|clickhouse-client|snowsql
    |ssh|scp|sftp|rsync|rclone|nc|aws|gcloud|gsutil|bq|az|gh|kubectl|docker)(?:\.exe)?(?=$|[\s"'])""",
    re.VERBOSE,
)


class Traffic:
    """Counts the times that Python's sockets have connected, or http.client has sent something."""

    count = 0


def spell(address: Any) -> str:
    """Returns HOST:PORT or a Unix socket's path, as the tracer gives them."""
    if isinstance(address, (str, bytes, os.PathLike)):
        return os.fsdecode(address).replace("\0", "@")
    if not isinstance(address, tuple) or len(address) < 2:
        return repr(address)
    host = os.fsdecode(address[0]) if isinstance(address[0], bytes) else str(address[0]) or "0.0.0.0"
    return (f"[{host}]:{address[1]}" if ":" in host else f"{host}:{address[1]}").replace("\0", "")


def handlers(notes: Notes) -> dict[str, Callable[..., object]]:
    """Returns what to do on the audit events of sockets."""

    def connect(_: object, address: object) -> None:
        if address is not None:
            Traffic.count += 1
            notes.tell("connect", spell(address))

    def resolve(host: object, port: object = None, *_: object) -> None:
        """A name that cannot be resolved leads to no connection, but the code may go on without."""
        if host not in (None, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::"):
            notes.tell("connect", spell((host, port or DNS_PORT)))

    def send(*_: object) -> None:
        Traffic.count += 1

    return {
        "socket.connect": connect,
        "socket.sendto": connect,
        "socket.sendmsg": connect,
        "socket.getaddrinfo": resolve,
        "socket.gethostbyname": resolve,
        "http.client.send": send,
    }


def watch_servers(notes: Notes, sockets: ModuleType) -> None:
    """Reports the code's own servers, such as those of multiprocessing. A port is known only once it is bound."""
    plain_listen, plain_accept = sockets.socket.listen, sockets.socket.accept

    @functools.wraps(plain_listen)
    def listen(self: Any, *args: Any) -> None:
        plain_listen(self, *args)
        notes.tell("listen", spell(self.getsockname()))

    @functools.wraps(plain_accept)
    def accept(self: Any) -> Any:
        accepted = plain_accept(self)
        if notes.active:
            notes.tell("accept", spell(self.getsockname()))
        return accepted

    sockets.socket.listen, sockets.socket.accept = listen, accept
