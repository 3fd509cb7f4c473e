from django.db import connection
from django.test.utils import CaptureQueriesContext


def queries_for(client, path):
    """How many queries a successful GET makes, once caches are warm."""
    client.get(path)
    with CaptureQueriesContext(connection) as queries:
        response = client.get(path)
    assert response.status_code == 200, response.content
    return len(queries)
