"""A real kube-apiserver and etcd on loopback. There are no controllers and no nodes, so nothing is run."""

import secrets
import socket
import subprocess
from contextlib import ExitStack, contextmanager

from tests.cli.command import eventually
from tests.deploy.programs import attempt, need, run


@contextmanager
def api_server(folder):
    """Yield a function that runs kubectl against the server, with any warning counted as a failure."""
    token, key = secrets.token_hex(), folder / "accounts.key"
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    run("openssl", "ecparam", "-genkey", "-name", "prime256v1", "-noout", "-out", key)
    client_port, peer_port, port = free_ports(3)
    store, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
    etcd = [
        need("etcd"),
        f"--data-dir={folder / 'etcd'}",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    apiserver = [
        need("kube-apiserver"),
        f"--etcd-servers={store}",
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--cert-dir={folder}",
        f"--token-auth-file={folder / 'tokens.csv'}",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--service-account-issuer=test",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
    ]
    connection = [
        "--kubeconfig=/dev/null",  # Never the developer's own cluster.
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={folder / 'apiserver.crt'}",
        f"--token={token}",
        f"--cache-dir={folder / 'cache'}",
    ]

    def kubectl(*arguments, given=None):
        return attempt("kubectl", *connection, "--warnings-as-errors", *arguments, input=given)

    def ready():
        assert [process.args[0] for process in processes if process.poll() is not None] == []
        return kubectl("get", "--raw=/readyz").returncode == 0

    with ExitStack() as stack:
        processes = []
        for command in etcd, apiserver:
            processes.append(stack.enter_context(subprocess.Popen(command)))
            stack.callback(processes[-1].kill)
        eventually(ready, seconds=120)
        yield kubectl


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
