import threading

import pytest
from django.db import connections

from holistic.server import Threads


@pytest.mark.django_db(transaction=True)
def test_a_thread_that_ends_closes_its_connection():
    used, served = [], threading.Event()

    class Request:
        def service(self):
            connections["default"].ensure_connection()
            used.extend([connections["default"], threading.current_thread()])
            served.set()

    threads = Threads()
    threads.set_thread_count(1)
    threads.add_task(Request())
    served.wait(30)
    threads.set_thread_count(0)
    connection, thread = used
    thread.join(30)
    assert connection.connection is None
