"""xdist's ssh gateway, against an sshd of this test's own on the loopback interface."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import optest

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
pytestmark = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="needs OpenSSH's server and client")


@pytest.fixture
def ssh_config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ssh")
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = {"ListenAddress": f"127.0.0.1:{port}", "HostKey": folder / "host", "PidFile": "none", "UsePAM": "no"}
    server |= {"AuthorizedKeysFile": folder / "user.pub", "AuthenticationMethods": "publickey", "StrictModes": "no"}
    client = {"HostName": "127.0.0.1", "Port": port, "User": getpass.getuser(), "IdentityFile": folder / "user"}
    client |= {"UserKnownHostsFile": folder / "known", "BatchMode": "yes", "IdentitiesOnly": "yes"}
    for name, settings in {"sshd_config": server, "ssh_config": client}.items():
        (folder / name).write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    with subprocess.Popen([SSHD, "-D", "-e", "-f", folder / "sshd_config"], stderr=subprocess.PIPE, text=True) as sshd:
        try:
            if "Server listening" not in (said := sshd.stderr.readline()):
                pytest.skip(f"sshd does not start here: {said}")
            yield folder / "ssh_config"
        finally:
            sshd.terminate()


def test_a_worker_with_its_own_copy_gives_the_same_file_and_a_stale_copy_gives_none(
    project, ssh_config, tmp_path_factory, monkeypatch
):
    monkeypatch.setenv("CI", "true")  # which ssh does not pass on
    remote = shutil.copytree(project.folder, tmp_path_factory.mktemp("remote") / "copy")
    python = f"env PYTHONPATH={Path(optest.__file__).parents[1]} {sys.executable}"  # another optest may be installed
    gateway = f"--tx=ssh=elsewhere//ssh_config={ssh_config}//python={python}//chdir={remote}"
    project.run("pytest", "local.json")
    project.calls()
    run = project.pytest("-d", gateway, "--optest-json=remote.json")
    assert (run.code, project.calls(), (remote / "calls.log").exists()) == (0, [], True), run.output
    assert (project.folder / "remote.json").read_text() == (project.folder / "local.json").read_text()
    project.write({"widths.py": "WIDE = 'int64'"})
    stale = project.pytest("-d", gateway)
    assert (stale.code, "a kernel's source differs on the worker" in stale.output) == (2, True), stale.output
