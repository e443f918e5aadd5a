"""ClickHouse over HTTP: the engine inside chdb, with its own HTTP server, on loopback."""

import base64
import json
import sys
import urllib.error
from urllib.parse import unquote, urlsplit

from tests.support.processes import HOST, Process, answers, fetch, free_port
from tests.support.topics import unique

# Only this private entry point listens, and only while its query runs.
SERVE = """
from chdb import _chdb
_chdb.query(
    "SYSTEM START LISTEN HTTP; SELECT sleepEachRow(1) FROM system.numbers FORMAT Null SETTINGS max_block_size=1",
    "TabSeparated",
    path="data",
)
"""

CONFIG = """\
<clickhouse>
  <listen_host>{host}</listen_host>
  <http_port>{port}</http_port>
  <users_config>users.xml</users_config>
</clickhouse>
"""

USERS = """\
<clickhouse>
  <profiles>
    <default/>
    <reader>
      <readonly>1</readonly>
    </reader>
  </profiles>
  <users>
    <default><password/></default>
    <{server.username}><password>{server.password}</password></{server.username}>
    <{server.reader}><password>{server.password}</password><profile>reader</profile></{server.reader}>
  </users>
</clickhouse>
"""


class Databases:
    """The databases of the server at `url`, which may hold a user and password."""

    def __init__(self, url):
        self.url = url.rstrip("/")

    def database_url(self, name=None):
        """What `--clickhouse` takes. The name is fresh by default, and the database is not created."""
        return f"{self.url}/{name or unique('lavr')}"

    def query(self, sql, database="default"):
        """The rows, as dicts. `database` is a name or a `database_url()`."""
        parts = urlsplit(self.url)
        login = f"{unquote(parts.username or 'default')}:{unquote(parts.password or '')}"
        url = (
            f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/?database={database.rpartition('/')[2]}"
            "&default_format=JSONEachRow&output_format_json_quote_64bit_integers=0"
        )
        try:
            body = fetch(url, sql.encode(), {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"})
        except urllib.error.HTTPError as error:
            raise RuntimeError(error.read().decode()) from None
        return [json.loads(line) for line in body.split("\n") if line]


class ClickHouse(Process, Databases):
    """`default` has no password. `username` (full rights) and `reader` (readonly=1) need `password`. No HTTPS."""

    username = "monitor"
    reader = "reader"
    password = "clickhouse-test-password"

    def __init__(self, directory, port=None):
        self.port = port or free_port()
        Process.__init__(self, [sys.executable, "-c", SERVE], directory)
        Databases.__init__(self, f"http://{HOST}:{self.port}")
        (self.directory / "config.xml").write_text(CONFIG.format(host=HOST, port=self.port))
        (self.directory / "users.xml").write_text(USERS.format(server=self))

    def ready(self):
        return answers(f"{self.url}/ping")
