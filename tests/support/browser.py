"""A real browser on a live server, with a worker beside it."""

import os
import re
import shutil
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connection
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.support.api import run_jobs

# Chromium logs any refused request, and some journeys ask for one, or lose a reply, on purpose.
REFUSED = re.compile(r"Failed to load resource.*(status of (400|409|412)|CONNECTION_RESET)")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop on this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def worker(transactional_db):
    """Runs queued jobs in a thread, as a worker process would."""
    over = threading.Event()

    def work():
        while not over.wait(0.05):
            # Plain SQL, since building the queue's own query this often would slow every journey.
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1 FROM jobs_job WHERE status = 'queued' LIMIT 1")
                has_work = cursor.fetchone()
            if has_work:
                run_jobs()
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    yield
    over.set()
    thread.join()


@pytest.fixture
def visit(browser, live_server, worker, admin_user):
    """`visit(path, user=…)` opens a new, signed-in browser. A console error fails the test."""
    contexts, errors = [], []

    def visit(path="/admin/", *, user=admin_user, width=1440, scheme="light"):
        client = Client()
        client.force_login(user)
        viewport = {"width": width, "height": 900}
        context = browser.new_context(
            base_url=live_server.url, viewport=viewport, color_scheme=scheme
        )
        context.set_default_timeout(90_000)
        contexts.append(context)
        session = client.cookies["sessionid"].value
        context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert [error for error in errors if not REFUSED.search(error)] == []


def serious_faults(page):
    """What axe finds serious or critical on the whole page."""
    return [
        (violation["id"], node["html"][:200])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in {"serious", "critical"}
        for node in violation["nodes"]
    ]
