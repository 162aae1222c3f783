"""`model import` from an address, against local servers."""

import gzip
import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest
from web_server import Answer, redirect, serving

import srldb
from srldb.models import archive

MODEL = (Path(__file__).parents[1] / "fixtures/0.1/crf.srlmodel").read_bytes()
SHA256 = hashlib.sha256(MODEL).hexdigest()


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("openssl is missing")
    folder = tmp_path_factory.mktemp("certificate")
    command = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out public \
        -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1 && cat key public > both"""
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)
    return folder / "both"


@pytest.fixture(autouse=True)
def secure(certificate, monkeypatch):
    """An HTTPS server, which also stands for the Hub."""
    with serving(certificate) as server:
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate.with_name("public")))
        monkeypatch.setenv("HF_ENDPOINT", server.url + "/")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.delenv("HF_TOKEN", raising=False)
        server.files["/en.srlmodel"] = MODEL
        yield server


@pytest.fixture
def plain():
    with serving() as server:
        server.files["/en.srlmodel"] = MODEL
        yield server


@pytest.fixture
def refused(cli):
    def run(*arguments):
        message = cli("model", "import", *arguments, status=1).err
        assert not list(Path().iterdir())
        return message

    return run


def test_a_model_is_named_after_its_address_and_checked(cli, secure):
    secure.files["/my%20en.srlmodel?download=1"] = MODEL
    done = cli("model", "import", f"{secure.url}/my%20en.srlmodel?download=1", "--expect-sha256", SHA256[:8], "--json")
    assert (done.json, done.err) == ({"name": "my en", "version": 1, "sha256": SHA256}, "")


def test_without_a_checksum_it_warns_and_gives_the_checksum(secure, caplog):
    reports = []
    store = srldb.open(progress=lambda *report: reports.append(report))
    assert store.import_model(f"{secure.url}/en.srlmodel", "mine").reference == "mine:1"
    assert f"--expect-sha256 {SHA256}" in caplog.text
    assert reports[0][1:] == (0, len(MODEL)) and reports[-1][1:] == (len(MODEL), len(MODEL))


def test_another_checksum_stores_nothing(refused, secure):
    assert f"has sha256 {SHA256}, not" in refused(f"{secure.url}/en.srlmodel", "--expect-sha256", "0" * 64)


def test_plain_http_needs_the_whole_checksum_even_after_a_redirect(cli, refused, secure, plain):
    url = f"{plain.url}/en.srlmodel"
    assert "all 64 digits" in refused(url) and "all 64 digits" in refused(url, "--expect-sha256", SHA256[:16])
    assert not plain.asked
    secure.faults["/moved"] = [redirect(url)]
    assert f"{url} is plain HTTP" in refused(f"{secure.url}/moved")
    cli("model", "import", url, "--expect-sha256", SHA256.upper())


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("hf://ann/srl/en.srlmodel", "/ann/srl/resolve/main/en.srlmodel"),
        ("hf://ann/srl@v1.0/a b/en.srlmodel", "/ann/srl/resolve/v1.0/a%20b/en.srlmodel"),
        ("hf://ann/srl@refs%2Fpr%2F2/en.srlmodel", "/ann/srl/resolve/refs%2Fpr%2F2/en.srlmodel"),
    ],
)
def test_an_address_on_the_hub_is_resolved(store, secure, address, path):
    secure.files[path] = MODEL
    assert store.import_model(address).reference == "en:1"
    assert secure.authorisations == [None]


def test_the_token_goes_only_to_the_hub(store, secure, certificate, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up\n")
    with serving(certificate) as storage:
        storage.files["/blob"] = MODEL
        secure.faults["/ann/srl/resolve/main/en.srlmodel"] = [redirect("/renamed")]
        secure.faults["/renamed"] = [redirect(storage.url.replace("127.0.0.1", "localhost") + "/blob")]
        store.import_model("hf://ann/srl/en.srlmodel")
    store.import_model(f"{secure.url}/en.srlmodel")
    assert (secure.authorisations, storage.authorisations) == (["Bearer made-up", "Bearer made-up", None], [None])


def test_a_malformed_token_is_not_shown(refused, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made\nup")
    message = refused("hf://ann/srl/en.srlmodel")
    assert "HF_TOKEN holds" in message and "made" not in message


@pytest.mark.parametrize(
    "answer",
    [
        Answer(headers={"Content-Length": 10**10}),
        Answer(bytes(300_000), headers={}),
        Answer(gzip.compress(bytes(300_000)), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["declared", "undeclared", "compressed"],
)
def test_the_size_limit_holds_while_downloading(refused, secure, monkeypatch, answer):
    monkeypatch.setattr(archive, "MAX_UNPACKED", 100_000)
    secure.faults["/en.srlmodel"] = [answer]
    assert "larger than 2 GB" in refused(f"{secure.url}/en.srlmodel")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(status=403), "answered 403 Forbidden"),
        (Answer(MODEL[:99], headers={"Content-Length": len(MODEL)}), "connection was lost"),
        (Answer(MODEL[:-99]), "is damaged"),
        (Answer(b"<html>", headers={"Content-Type": "text/html"}), "is a web page"),
        (redirect("file:///en.srlmodel"), "not a valid address"),
    ],
    ids=range(5),
)
def test_a_bad_answer_is_explained_without_the_secrets_in_the_address(refused, secure, answer, message):
    secure.faults["/en.srlmodel?key=secret"] = [answer]
    shown = refused(secure.url.replace("//", "//ann:secret@") + "/en.srlmodel?key=secret")
    assert message in shown and f"{secure.url}/en.srlmodel" in shown and "secret" not in shown


def test_an_unknown_certificate_is_refused(refused, secure, monkeypatch):
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    assert "secure connection failed" in refused(f"{secure.url}/en.srlmodel")


def test_a_file_that_the_hub_lacks_gets_advice(refused):
    assert "HF_TOKEN must hold" in refused("hf://ann/srl/en.srlmodel")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hf://ann/en.srlmodel"], "hf://OWNER/REPO[@REVISION]/PATH"),
        (["s3://bucket/en.srlmodel"], "an address starts with https://"),
        (["https:///en.srlmodel"], "not a valid address"),
        (["hf://ann/srl/en.srlmodel", "--expect-sha256", "abc"], "from 8 to 64 hex digits"),
        (["hf://ann/srl/en.srlmodel", "--name", "a:b"], "cannot name a model"),
    ],
)
def test_a_mistake_is_reported_before_any_download(refused, secure, arguments, message):
    assert message in refused(*arguments) and not secure.asked
