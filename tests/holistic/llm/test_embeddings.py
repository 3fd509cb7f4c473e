import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from django.utils import timezone

from holistic import doctor
from holistic.llm import embedding_files as files
from holistic.llm import embedding_loader, embeddings
from holistic.llm.embedding_loader import Loader
from memory.messages.editing import add_message
from tests.support.chat import respond

WEIGHTS = b"made-up weights"
FILES = files.ModelFiles("made/up", "a" * 40, {"weights": hashlib.sha256(WEIGHTS).hexdigest()})


@pytest.fixture(autouse=True)
def _turned_on(monkeypatch):
    monkeypatch.delenv("HOLISTIC_EMBEDDINGS", raising=False)
    monkeypatch.setattr(embeddings, "loader", Loader(embeddings.FILES, embeddings._load))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A model hub with one small file, and a clock that moves only when told."""
    hub = SimpleNamespace(status=200, body=WEIGHTS, paths=[], now=0.0, answers=threading.Event())
    hub.answers.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            hub.paths.append(self.path)
            hub.answers.wait()
            body = json.dumps({"id": FILES.name}).encode() if "/api/" in self.path else hub.body
            self.send_response(hub.status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Repo-Commit", FILES.revision)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_HEAD = do_GET  # noqa: N815

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(embeddings, "loader", Loader(FILES, object))
    for module in (files, embedding_loader):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: hub.now))
    yield hub
    hub.answers.set()
    use()
    server.shutdown()
    server.server_close()


def use():
    """Ask for the model, let any attempt that this starts end, and ask again."""
    embeddings.unavailable()
    for thread in threading.enumerate():
        if thread.name == "embeddings":
            thread.join()
    return embeddings.unavailable()


def test_a_silent_hub_holds_up_no_request_or_chat_turn(hub, api, ada, model, monkeypatch):
    monkeypatch.setattr(files, "ANSWER_SECONDS", 60)
    hub.answers.clear()
    add_message(member=ada, role="user", text="I walk my dog", sent_at=timezone.now())
    model.script(respond("Hello"))
    assert api.job("/api/user/ada/chat", {"message": "Hi"})["status"] == "succeeded"
    found = api.get("/api/user/ada/recall?q=dog").json()
    assert found["words_only"] == "The embedding model is being downloaded."
    assert embeddings.loader.download.is_running


def test_a_failed_download_is_tried_again_ever_later_until_it_works(hub):
    hub.status = 503
    tries = []
    for hub.now in (0, 29, 30, 149, 150):
        assert "will be tried again" in use()
        tries.append(len(hub.paths))
    assert tries == [1, 1, 2, 2, 3]
    hub.status, hub.now = 200, 750
    assert use() is None
    assert all(FILES.revision in path for path in hub.paths if FILES.name in path)


def test_files_that_another_process_fetched_are_used_at_once(hub):
    hub.status = 503
    assert use()
    (path := FILES.folder / "weights").parent.mkdir(parents=True)
    path.write_bytes(WEIGHTS)
    assert embeddings.unavailable() is None


def test_only_the_pinned_files_are_used_and_damaged_ones_are_fetched_again(hub):
    hub.body = b"newer weights"
    assert "other files than those pinned" in doctor._embeddings().detail
    hub.body, hub.now = WEIGHTS, 30
    assert use() is None
    (FILES.folder / "weights").write_bytes(b"cut sh")
    embeddings.loader = Loader(FILES, object)
    assert embeddings.await_model() is None
    assert FILES.faulty() == []


def test_doctor_names_the_real_cause(hub, monkeypatch):
    hub.status = 503
    assert "could not be downloaded (HfHubHTTPError" in doctor._embeddings().detail
    hub.status, embeddings.loader = 200, Loader(FILES, object)
    assert doctor._embeddings().state == "ok"
    embeddings.loader = Loader(FILES, lambda: 1 / 0)
    assert "downloaded, but can't be loaded (ZeroDivisionError" in doctor._embeddings().detail
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
    assert doctor._embeddings().fix.startswith("Unset HOLISTIC_EMBEDDINGS")


def test_the_real_model_sees_meaning_whatever_the_batch():
    if reason := embeddings.await_model():
        pytest.skip(reason)
    dog, puppy, tax = embeddings.embed(["I walk my dog", "Our puppy barks", "A tax return is due"])
    assert dog @ puppy > 0.2 > dog @ tax
    assert dog @ dog == pytest.approx(1, abs=1e-5)
    assert (embeddings.embed(["I walk my dog"])[0] == dog).all()
