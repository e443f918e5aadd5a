import base64
import ssl
from contextlib import closing

import pytest

from tests.faults.proxy import Proxy
from tests.support.certificates import issue_certificate
from tests.support.processes import answers, fetch
from tests.support.product import lavr
from tests.support.streams import ask, refusal, traffic


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"])
def test_kafka_login_over_tls(own_kafka, store, tmp_path, mechanism):
    events, settings = own_kafka.create_inputs()
    own_kafka.produce(events, traffic("r1", range(100), 0))  # a fetch spans many TLS records
    (tmp_path / "password").write_text(f"{own_kafka.password}\n")
    run = "run", *store, "--until-caught-up", "--events-topic", events, "--settings-topic", settings, "--group", events
    login = "--kafka", own_kafka.secure_address, "--kafka-username", own_kafka.username, "--kafka-mechanism", mechanism
    trust, password = ("--kafka-ca", own_kafka.ca_file), ("--kafka-password-file", tmp_path / "password")
    if mechanism == "SCRAM-SHA-512":
        assert "hunter2" not in refusal(*run, *login, *trust, env={"LAVR_KAFKA_PASSWORD": "hunter2"})
        assert "TLS" in refusal(*run, *login, *password, "--kafka-tls")
    assert lavr(*run, *login, *trust, *password).returncode == 0
    assert ask("report", *store)["records"]["scored"] == 4_000


def test_clickhouse_password_over_tls(own_clickhouse, tmp_path):
    ca, certificate = issue_certificate(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with closing(Proxy(own_clickhouse.port, tls=context)) as proxy:
        url = f"https://{own_clickhouse.username}@127.0.0.1:{proxy.server_port}/secured"
        migrate, password = ("migrate", "--clickhouse", url), {"LAVR_CLICKHOUSE_PASSWORD": own_clickhouse.password}
        assert "CERTIFICATE_VERIFY_FAILED" in refusal(*migrate, env=password)
        wrong = refusal("migrate", "--clickhouse", url.replace("@", ":hunter2@"), "--clickhouse-ca", ca)
        assert wrong == "lavr: ClickHouse refused the user name or password"
        assert ask(*migrate, "--clickhouse-ca", ca, env=password)["version"]


def test_a_token_guards_all_but_the_probes_and_metrics(store, start_worker):
    lavr("migrate", *store)
    server = start_worker(*store, command="serve", env={"LAVR_TOKEN": "sesame"})
    assert all(answers(server.url + path) for path in ("/healthz", "/readyz", "/metrics"))
    for authorization in ("", "Bearer sesam", "Basic ???"):
        with pytest.raises(OSError, match="401"):
            fetch(server.url, headers={"Authorization": authorization})
    for authorization in ("Bearer sesame", f"Basic {base64.b64encode(b'anyone:sesame').decode()}"):
        assert fetch(server.url, headers={"Authorization": authorization})


def test_listening_beyond_loopback_needs_a_token(store):
    assert "--token" in refusal("serve", *store, "--listen", "0.0.0.0:8686")
