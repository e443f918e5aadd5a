"""Apache Kafka: one KRaft node from Apache's own jars, on loopback."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

from tests.support.certificates import issue_certificate
from tests.support.processes import HOST, MissingServiceError, Process, free_port, guarded, require_program
from tests.support.topics import Topics

POM = Path(__file__).with_name("pom.xml")
JAVA_OPTIONS = ("-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true")
SCRAM = ("SCRAM-SHA-256", "SCRAM-SHA-512")
SECURITY = "org.apache.kafka.common.security"

PROPERTIES = """\
process.roles=broker,controller
node.id=1
log.dirs=data
controller.quorum.voters=1@{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://{broker.address},SASL_SSL://{broker.secure_address},CONTROLLER://{controller}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT

ssl.keystore.type=PEM
ssl.keystore.location={keystore}
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config={security}.plain.PlainLoginModule required \
user_{broker.username}="{broker.password}";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config={security}.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={security}.scram.ScramLoginModule required;

offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
log.cleaner.dedupe.buffer.size=16777216
log.cleaner.backoff.ms=1000
log.index.size.max.bytes=1048576
# Records with fixed, old timestamps must stay.
log.retention.ms=-1
"""


def _jars():
    """The directory of the broker's jars. Maven fills it once for each content of pom.xml."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lavr-monitor"
    jars = cache / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not jars.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={scratch}/jars"]
            command = [require_program("mvn"), "-B", "-q", "-f", POM, *goal]
            maven = subprocess.run(command, capture_output=True, text=True, **guarded())
            if maven.returncode:
                raise MissingServiceError(f"Maven could not fetch Kafka: {maven.stdout[:500]}")
            if not jars.exists():
                Path(scratch, "jars").rename(jars)
    return jars


class Kafka(Process, Topics):
    """`address` is plaintext. `secure_address` is SASL_SSL (PLAIN or SCRAM), with a certificate from `ca_file`."""

    username = "monitor"
    password = "kafka-test-password"

    def __init__(self, directory, port=None):
        java = [require_program("java"), *JAVA_OPTIONS, "-cp", f"{_jars()}/*"]
        Process.__init__(self, [*java, "kafka.Kafka", "server.properties"], directory)
        Topics.__init__(self, f"{HOST}:{port or free_port()}")
        self.secure_address = f"{HOST}:{free_port()}"
        self.ca_file, keystore = issue_certificate(self.directory)
        (self.directory / "server.properties").write_text(
            PROPERTIES.format(broker=self, controller=f"{HOST}:{free_port()}", keystore=keystore, security=SECURITY)
        )
        users = [f"--add-scram={mechanism}=[name={self.username},password={self.password}]" for mechanism in SCRAM]
        storage = ["kafka.tools.StorageTool", "format", "--config=server.properties", "--cluster-id=lavr-tests"]
        subprocess.run([*java, *storage, *users], cwd=self.directory, check=True, capture_output=True, **guarded())

    def ready(self):
        return self.logged_since_start("Kafka Server started")
