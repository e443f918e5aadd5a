"""A throwaway certificate authority, and a certificate from it for loopback."""

import subprocess

from tests.support.processes import HOST, require_program

NEW_CERTIFICATE = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30"


def issue_certificate(directory):
    """Returns two PEM files: the authority's certificate, and the server's key with its certificate."""
    for arguments in (
        "-subj /CN=test-authority -keyout ca.key -out ca.pem -addext keyUsage=critical,keyCertSign",
        "-subj /CN=localhost -keyout server.key -out server.crt -CA ca.pem -CAkey ca.key"
        f" -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:{HOST},DNS:localhost",
    ):
        command = [require_program("openssl"), *NEW_CERTIFICATE.split(), *arguments.split()]
        subprocess.run(command, cwd=directory, check=True, capture_output=True)
    server = directory / "server.pem"
    server.write_text((directory / "server.key").read_text() + (directory / "server.crt").read_text())
    return directory / "ca.pem", server
